package io.twinrow.common.db2i;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * The file in {@link OwnSchema} through which a sink tells a source the origin of a transaction: the sink inserts a row
 * and deletes it again. A commit cycle belongs to one journal, so each journal has such a file, journaled to it.
 */
public final class MarkFile {
    /** The origin is first, so that it starts the record image. */
    public static final String COLUMNS =
            "ORIGIN VARCHAR(255) CCSID 1208 NOT NULL, WRITER CHAR(36) CCSID 1208 NOT NULL, PRIMARY KEY (WRITER)";

    private static final int RECORD_LENGTH = 2 + 255 + 36;

    private MarkFile() {}

    /** Ten characters, so that it is the system name too. Sources and sinks must agree on the recipe. */
    public static String nameFor(String journalLibrary, String journal) {
        UUID hash = UUID.nameUUIDFromBytes((journalLibrary + '/' + journal).getBytes(UTF_8));
        return "M_" + hash.toString().substring(0, 8).toUpperCase(Locale.ROOT);
    }

    /** Empty if the bytes are no record of such a file. */
    public static Optional<String> originIn(byte[] image) {
        int length = image.length == RECORD_LENGTH ? ByteBuffer.wrap(image).getShort() : 0;
        return length > 0 && length <= 255 ? Optional.of(new String(image, 2, length, UTF_8)) : Optional.empty();
    }
}
