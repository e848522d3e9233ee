package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_ALGORITHM;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_AUD;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_EXP_SECONDS;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_ISS;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_JTI_INCLUDE;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_NBF_SECONDS;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_CLAIM_SUB;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_FILE;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_PRIVATE_KEY_FILE;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_PRIVATE_KEY_PASSPHRASE;
import static io.sluice.producer.internal.config.SecuritySettings.ASSERTION_TEMPLATE_FILE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SettingsFile;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.interfaces.ECKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;

/**
 * The signed JWTs with which a client proves itself to a token endpoint (RFC 7523). They come from a file, or are signed
 * here. Every file is read for every assertion, because whatever rotates it may do so at any time.
 */
final class Assertions {
    private enum Algorithm {
        RS256("RSA", "SHA256withRSA", "300d06092a864886f70d0101010500"),
        /** A JWT holds the signature's two numbers side by side, and not in DER as Java's default does. */
        ES256("EC", "SHA256withECDSAinP1363Format", "301306072a8648ce3d020106082a8648ce3d030107");

        final String keyType;
        final String signature;

        /** How PKCS#8 names the key's type, in DER. OpenSSL's traditional forms lack it. */
        final String identifier;

        Algorithm(String keyType, String signature, String identifier) {
            this.keyType = keyType;
            this.signature = signature;
            this.identifier = identifier;
        }
    }

    private static final int ES256_BITS = 256;

    private final Settings settings;

    /** Throws {@link ConfigException} if no assertion can be made now. */
    Assertions(Settings settings) {
        this.settings = settings;
        if (!settings.isSet(ASSERTION_FILE) && !settings.isSet(ASSERTION_PRIVATE_KEY_FILE)) {
            throw new ConfigException(
                    "The JWT bearer grant needs " + ASSERTION_FILE + " or " + ASSERTION_PRIVATE_KEY_FILE);
        }
        make(0);
    }

    /** A file that is being replaced may be missing or half written, so a failure here is one to try again. */
    String next(long nowMillis) throws IOException {
        try {
            return make(nowMillis);
        } catch (ConfigException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private String make(long nowMillis) {
        if (!settings.isSet(ASSERTION_FILE)) return sign(nowMillis / 1000);
        String assertion = read(ASSERTION_FILE).strip();
        if (assertion.isEmpty()) throw unusable(ASSERTION_FILE, "it is empty");
        return assertion;
    }

    /** As in Apache's client, the template overrides the claims that are settings, and the times override both. */
    private String sign(long nowSeconds) {
        Algorithm algorithm = Algorithm.valueOf(settings.get(ASSERTION_ALGORITHM));
        JsonObject header = new JsonObject();
        JsonObject claims = new JsonObject();
        Map.of("iss", ASSERTION_CLAIM_ISS, "sub", ASSERTION_CLAIM_SUB, "aud", ASSERTION_CLAIM_AUD)
                .forEach((claim, setting) -> {
                    if (settings.isSet(setting)) claims.put(claim, settings.get(setting));
                });
        if (settings.isSet(ASSERTION_TEMPLATE_FILE)) applyTemplate(header, claims);
        header.put("alg", algorithm.name());
        header.put("typ", "JWT");
        claims.put("iat", nowSeconds);
        claims.put("exp", nowSeconds + settings.get(ASSERTION_CLAIM_EXP_SECONDS));
        claims.put("nbf", nowSeconds - settings.get(ASSERTION_CLAIM_NBF_SECONDS));
        if (settings.get(ASSERTION_CLAIM_JTI_INCLUDE)) {
            claims.put("jti", UUID.randomUUID().toString());
        }

        String content = TokenJson.encode(header) + "." + TokenJson.encode(claims);
        try {
            Signature signer = Signature.getInstance(algorithm.signature);
            signer.initSign(readKey(algorithm));
            signer.update(content.getBytes(UTF_8));
            return content + "." + TokenJson.encode(signer.sign());
        } catch (GeneralSecurityException e) {
            throw unusable(ASSERTION_PRIVATE_KEY_FILE, String.valueOf(e.getMessage()));
        }
    }

    private void applyTemplate(JsonObject header, JsonObject claims) {
        JsonObject template = TokenJson.objectIn(read(ASSERTION_TEMPLATE_FILE).getBytes(UTF_8))
                .orElseThrow(() -> unusable(ASSERTION_TEMPLATE_FILE, "it is not a JSON object"));
        Map.of("header", header, "payload", claims).forEach((name, part) -> {
            if (template.get(name) instanceof JsonObject given) {
                part.putAll(given);
            } else if (template.has(name)) {
                throw unusable(ASSERTION_TEMPLATE_FILE, "its " + name + " is not a JSON object");
            }
        });
    }

    private PrivateKey readKey(Algorithm algorithm) throws GeneralSecurityException {
        byte[] pkcs8 = PemKeys.pkcs8Of(
                read(ASSERTION_PRIVATE_KEY_FILE),
                settings.orNull(ASSERTION_PRIVATE_KEY_PASSPHRASE),
                ASSERTION_PRIVATE_KEY_PASSPHRASE.name(),
                Der.parse(HexFormat.of().parseHex(algorithm.identifier)));
        PrivateKey key;
        try {
            key = KeyFactory.getInstance(algorithm.keyType).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
        } catch (InvalidKeySpecException e) {
            throw new KeyException("the key is damaged, or is not the " + algorithm.keyType + " key that "
                    + ASSERTION_ALGORITHM + "=" + algorithm + " needs");
        }
        if (key instanceof ECKey curve
                && curve.getParams().getCurve().getField().getFieldSize() != ES256_BITS) {
            throw new KeyException("ES256 needs a key on the curve P-256");
        }
        return key;
    }

    private String read(Setting<String> file) {
        try {
            return SettingsFile.readText(Path.of(settings.get(file)));
        } catch (ConfigException | InvalidPathException e) {
            // A key or an assertion that was pasted in place of its path must not reach a log.
            boolean mayBeSecret =
                    Pem.appearsIn(settings.get(file)) || settings.get(file).startsWith("eyJ");
            throw unusable(
                    file,
                    mayBeSecret ? "it must be a path, and not the file's content" : String.valueOf(e.getMessage()));
        }
    }

    private static ConfigException unusable(Setting<String> file, String why) {
        return new ConfigException("Cannot use " + file + ": " + why);
    }
}
