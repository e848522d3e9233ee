package io.sluice.protocol.internal.sasl;

import java.util.Base64;
import javax.security.sasl.AuthenticationException;

/** Reads the comma-separated {@code k=value} fields of a SCRAM message, whose order is fixed. */
public final class ScramFields {
    private final String message;
    private int position;

    public ScramFields(String message) {
        this.message = message;
    }

    /** The next field as it stands, name included. */
    public String raw() throws AuthenticationException {
        if (position > message.length()) throw new AuthenticationException("A SCRAM message ends too soon");
        int comma = message.indexOf(',', position);
        int end = comma < 0 ? message.length() : comma;
        String field = message.substring(position, end);
        position = end + 1;
        return field;
    }

    public String text(char name) throws AuthenticationException {
        String field = raw();
        if (field.length() < 3 || field.charAt(0) != name || field.charAt(1) != '=') throw malformed(name);
        return field.substring(2);
    }

    public byte[] bytes(char name) throws AuthenticationException {
        try {
            return Base64.getDecoder().decode(text(name));
        } catch (IllegalArgumentException e) {
            throw malformed(name);
        }
    }

    int number(char name) throws AuthenticationException {
        try {
            return Integer.parseInt(text(name));
        } catch (NumberFormatException e) {
            throw malformed(name);
        }
    }

    /** The text before the next field. */
    public String consumed() {
        return message.substring(0, Math.min(position, message.length()));
    }

    private static AuthenticationException malformed(char name) {
        return new AuthenticationException("Field " + name + " of a SCRAM message is missing or malformed");
    }
}
