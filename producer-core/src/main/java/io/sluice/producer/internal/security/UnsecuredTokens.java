package io.sluice.producer.internal.security;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.sluice.producer.ConfigException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Unsigned JWTs made from {@code unsecuredLogin...} JAAS options, which development brokers accept by default. */
final class UnsecuredTokens implements Token.Issuer {
    static final String PREFIX = "unsecuredLogin";

    private final JsonObject claims = new JsonObject();
    private final long lifeSeconds;

    UnsecuredTokens(Map<String, String> options) {
        options.forEach((option, value) -> {
            String[] kindAndName = option.split("_", 2);
            if (kindAndName.length < 2) return;
            switch (kindAndName[0]) {
                case PREFIX + "StringClaim" -> claims.put(kindAndName[1], value);
                case PREFIX + "NumberClaim" -> claims.put(kindAndName[1], number(option, value));
                case PREFIX + "ListClaim" -> claims.put(kindAndName[1], list(value));
                default -> {}
            }
        });
        String lifetime = PREFIX + "LifetimeSeconds";
        lifeSeconds = number(lifetime, options.getOrDefault(lifetime, "3600")).longValue();
    }

    @Override
    public Token fetch(long nowMillis) throws IOException {
        JsonObject dated = new JsonObject(claims);
        dated.put("iat", BigDecimal.valueOf(nowMillis, 3));
        dated.put("exp", BigDecimal.valueOf(nowMillis + lifeSeconds * 1000, 3));
        return Token.of(TokenJson.encode(new JsonObject(Map.of("alg", "none"))) + "." + TokenJson.encode(dated) + ".");
    }

    private static Double number(String option, String value) {
        try {
            return Double.valueOf(value);
        } catch (NumberFormatException e) {
            throw new ConfigException("The JAAS option " + option + " must be a number");
        }
    }

    /** The first character is the separator. */
    private static JsonArray list(String value) {
        if (value.length() < 2) return new JsonArray();
        return new JsonArray(List.of(value.substring(1).split(Pattern.quote(value.substring(0, 1)))));
    }
}
