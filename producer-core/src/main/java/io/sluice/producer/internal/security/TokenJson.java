package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import java.util.Base64;
import java.util.Optional;

/** Reads a token endpoint's answer or a JWT's claims, neither of which is sure to be JSON, and writes a JWT's parts. */
final class TokenJson {
    /** The parser recurses, and has no limit of its own. Counting brackets bounds the depth. */
    private static final int MAX_BRACKETS = 500;

    private TokenJson() {}

    /** Empty if the bytes are not a JSON object within the limit. */
    static Optional<JsonObject> objectIn(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.chars().filter(c -> c == '[' || c == '{').count() > MAX_BRACKETS) return Optional.empty();
        try {
            return Optional.of(JsonParser.object().from(text));
        } catch (JsonParserException | IllegalArgumentException notJson) {
            return Optional.empty();
        }
    }

    /** As a part of a JWT. */
    static String encode(JsonObject object) {
        return encode(JsonWriter.string(object).getBytes(UTF_8));
    }

    static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
