package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;

/** Reads a token endpoint's answer or a JWT's claims, neither of which is sure to be JSON. */
final class TokenJson {
    /** The parser recurses, and has no limit of its own. Counting brackets bounds the depth. */
    private static final int MAX_BRACKETS = 500;

    private TokenJson() {}

    /** Empty if the bytes are not a JSON object within the limit. */
    static JsonObject objectIn(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.chars().filter(c -> c == '[' || c == '{').count() > MAX_BRACKETS) return new JsonObject();
        try {
            return JsonParser.object().from(text);
        } catch (JsonParserException | IllegalArgumentException notJson) {
            return new JsonObject();
        }
    }
}
