package io.sluice.protocol.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The two SCRAM mechanisms (RFC 5802), and their arithmetic on the JDK's primitives. Kafka applies no SASLprep. */
public enum Scram {
    SHA_256(256),
    SHA_512(512);

    public static final int MIN_ITERATIONS = 4096;

    private static final SecureRandom RANDOM = new SecureRandom();

    private final int bits;

    Scram(int bits) {
        this.bits = bits;
    }

    /** The mechanism of this SASL name, or null if it is not SCRAM. */
    public static @Nullable Scram named(String mechanism) {
        for (Scram scram : values()) {
            if (scram.mechanism().equals(mechanism)) return scram;
        }
        return null;
    }

    public String mechanism() {
        return "SCRAM-SHA-" + bits;
    }

    /** A user name as a message carries it (RFC 5802's {@code saslname}). */
    public static String escapeName(String name) {
        return name.replace("=", "=3D").replace(",", "=2C");
    }

    public static String randomText() {
        byte[] bytes = new byte[18];
        RANDOM.nextBytes(bytes);
        return Base64.getUrlEncoder().encodeToString(bytes);
    }

    /** Slow by design; {@link ScramPassword} keeps the result. */
    byte[] salt(String password, byte[] salt, int iterations) throws SaslException {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bits))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw cannotCompute(e);
        }
    }

    /** Derives what both sides must show from the salted password and the three messages so far. */
    Proofs prove(byte[] saltedPassword, String transcript) throws SaslException {
        try {
            byte[] clientKey = hmac(saltedPassword, "Client Key");
            byte[] storedKey = MessageDigest.getInstance("SHA-" + bits).digest(clientKey);
            byte[] clientProof = hmac(storedKey, transcript);
            for (int i = 0; i < clientProof.length; i++) {
                clientProof[i] ^= clientKey[i];
            }
            byte[] serverSignature = hmac(hmac(saltedPassword, "Server Key"), transcript);
            return new Proofs(
                    Base64.getEncoder().encodeToString(clientProof),
                    Base64.getEncoder().encodeToString(serverSignature));
        } catch (GeneralSecurityException e) {
            throw cannotCompute(e);
        }
    }

    private SaslException cannotCompute(GeneralSecurityException cause) {
        return new SaslException("This JVM cannot compute " + mechanism(), cause);
    }

    private byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA" + bits);
        mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    /** Compares in constant time. */
    public static boolean matches(String expected, String given) {
        return MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
    }

    /** Both in Base64, as they travel. */
    public record Proofs(String client, String server) {}
}
