package io.twinrow.common.value;

/** Text of a fixed length, whose trailing blanks mean nothing. Other white space does. */
public final class PaddedText {
    private PaddedText() {}

    public static String unpadded(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}
