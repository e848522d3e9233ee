package io.sluice.spool.internal.envelope;

/** Follows the strings and brackets of JSON, byte by byte. Unlike a parser, it needs no memory for a long string. */
public final class JsonNesting {
    private int depth;
    private boolean isInString;
    private boolean isEscaped;

    public void follow(int nextByte) {
        if (isEscaped) {
            isEscaped = false;
        } else if (nextByte == '"') {
            isInString = !isInString;
        } else if (isInString) {
            isEscaped = nextByte == '\\';
        } else if (nextByte == '[' || nextByte == '{') {
            depth++;
        } else if (nextByte == ']' || nextByte == '}') {
            depth--;
        }
    }

    /** How many arrays and objects are open. */
    public int depth() {
        return depth;
    }

    public boolean isInString() {
        return isInString;
    }
}
