package io.twinrow.postgres.state;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** Binary state as deflated Base64. The offset or the comment that holds it gives its format version. */
public final class Packed {
    /** Writes the state. */
    public interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    /** Reads it back. */
    public interface Reader<T> {
        T read(DataInputStream in) throws IOException;
    }

    private Packed() {}

    public static String write(Writer writer) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            writer.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
    }

    /** Throws {@link IllegalArgumentException}, naming the contents, if they are damaged. */
    public static <T> T read(String text, String contents, Reader<T> reader) {
        try (var inflated = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getUrlDecoder().decode(text)))) {
            // Read to the end first, where the checksum is.
            return reader.read(new DataInputStream(new ByteArrayInputStream(inflated.readAllBytes())));
        } catch (IOException e) {
            throw new IllegalArgumentException(contents + " are damaged", e);
        }
    }

    /** The same text, if it is empty or whole. */
    static String checked(String text, String contents) {
        return text.isEmpty() ? text : read(text, contents, in -> text);
    }

    /** For the numbers of columns. */
    public static void writeNumbers(DataOutputStream out, List<Integer> numbers) throws IOException {
        out.writeShort(numbers.size());
        for (int number : numbers) {
            out.writeShort(number);
        }
    }

    public static List<Integer> readNumbers(DataInputStream in) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        for (int left = in.readShort(); left > 0; left--) {
            numbers.add((int) in.readShort());
        }
        return numbers;
    }
}
