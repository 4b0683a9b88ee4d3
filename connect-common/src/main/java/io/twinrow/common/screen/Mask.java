package io.twinrow.common.screen;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.twinrow.common.table.Column;
import io.twinrow.common.table.SqlType;
import io.twinrow.common.value.PaddedText;
import io.twinrow.common.value.Scalar;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The first 128 bits of a value's HMAC-SHA-256. Targets hold these, so the recipe is fixed. It leaves out the table and the
 * column, so that masked columns still join. Not thread-safe.
 */
final class Mask {
    static final int BYTES = 16;

    private static final String ALGORITHM = "HmacSHA256";
    private static final String NARROWEST = "character varying(" + 2 * BYTES + ')';

    private final Mac mac;

    Mask(String secret) {
        try {
            mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has " + ALGORITHM, e);
        }
    }

    /** The column as records have it. It keeps a type that can hold the hash. */
    Column columnOf(Column clear) {
        boolean fits = clear.type() == Scalar.UUID || SqlType.parse(NARROWEST).widensTo(SqlType.parse(clear.sqlType()));
        return new Column(
                clear.name(),
                clear.number(),
                fits ? clear.type() : Scalar.TEXT,
                fits ? clear.sqlType() : NARROWEST,
                clear.nullable(),
                clear.fill() == null ? null : valuesOf(clear).apply(clear.fill()));
    }

    /** Masks the values of a column. Padding and a number's scale make no difference, as in SQL. */
    UnaryOperator<String> valuesOf(Column clear) {
        return switch (Kind.of(clear)) {
            case UUID -> this::uuid;
            case PADDED_TEXT -> value -> hex(PaddedText.unpadded(value));
            case NUMBER -> value -> hex(withoutScale(value));
            default -> this::hex;
        };
    }

    String hex(String value) {
        return HexFormat.of().formatHex(mac.doFinal(value.getBytes(UTF_8)), 0, BYTES);
    }

    private String uuid(String value) {
        ByteBuffer hash = ByteBuffer.wrap(mac.doFinal(value.getBytes(UTF_8)));
        return new UUID(hash.getLong(), hash.getLong()).toString();
    }

    private static String withoutScale(String number) {
        int point = number.indexOf('.');
        int end = number.length();
        while (point >= 0 && end > point && (number.charAt(end - 1) == '0' || end - 1 == point)) {
            end--;
        }
        return number.substring(0, end);
    }
}
