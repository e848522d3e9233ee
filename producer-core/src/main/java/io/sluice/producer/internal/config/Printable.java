package io.sluice.producer.internal.config;

/** Makes a user's text fit for one line of a message, with invisible characters showing. */
public final class Printable {
    private static final int MAX_CHARACTERS = 300;

    private Printable() {}

    public static String of(Object value) {
        String text = value.toString();
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), MAX_CHARACTERS); i++) {
            char c = text.charAt(i);
            boolean invisible = Character.isISOControl(c)
                    || Character.getType(c) == Character.FORMAT
                    || (c != ' ' && Character.isSpaceChar(c));
            shown.append(invisible ? "\\u%04x".formatted((int) c) : String.valueOf(c));
        }
        return text.length() > MAX_CHARACTERS ? shown + "..." : shown.toString();
    }
}
