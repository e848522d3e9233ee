package io.sluice.producer.internal.security;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Private keys in PEM: PKCS#8, plain or encrypted, and OpenSSL's traditional RSA and EC forms. */
final class PemKeys {
    private record BlockCipher(String algorithm, int keyBits) {}

    // Object identifiers, as the hex of their DER content.
    private static final String PBES2 = "2a864886f70d01050d";
    private static final String PBKDF2 = "2a864886f70d01050c";
    private static final Map<String, String> HASHES = Map.of(
            "2a864886f70d0207", "SHA1",
            "2a864886f70d0208", "SHA224",
            "2a864886f70d0209", "SHA256",
            "2a864886f70d020a", "SHA384",
            "2a864886f70d020b", "SHA512");
    private static final Map<String, BlockCipher> CIPHERS = Map.of(
            "608648016503040102", new BlockCipher("AES", 128),
            "608648016503040116", new BlockCipher("AES", 192),
            "60864801650304012a", new BlockCipher("AES", 256),
            "2a864886f70d0307", new BlockCipher("DESede", 192));

    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "DSA", "SHA256withDSA", "EdDSA", "EdDSA");
    private static final int MAX_ITERATIONS = 10_000_000;

    private PemKeys() {}

    /** Reads the first private key in the text, and checks that it is the other half of the certificate's key. */
    static PrivateKey read(String text, @Nullable String password, PublicKey certified)
            throws GeneralSecurityException {
        byte[] pkcs8 = pkcs8Of(
                text,
                password,
                "ssl.key.password",
                Der.parse(certified.getEncoded()).child(0));
        PrivateKey key;
        try {
            key = KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
        } catch (InvalidKeySpecException e) {
            throw new KeyException(
                    "the key is damaged, or is not an " + certified.getAlgorithm() + " key as the certificate's is");
        }
        if (!arePair(key, certified)) {
            throw new KeyException("the key does not belong to the first certificate of the chain");
        }
        return key;
    }

    /**
     * The first private key in the text, decrypted.
     *
     * @param algorithm the identifier to assume for a traditional key
     */
    static byte[] pkcs8Of(String text, @Nullable String password, String passwordSetting, Der algorithm)
            throws GeneralSecurityException {
        Pem block = Pem.blocksOf(text).stream()
                .filter(candidate -> candidate.label().endsWith("PRIVATE KEY"))
                .findFirst()
                .orElseThrow(() -> new KeyException("it holds no BEGIN PRIVATE KEY block"));
        if (block.hasLegacyEncryption()) throw unsupported();
        return switch (block.label()) {
            case "PRIVATE KEY" -> block.bytes();
            case "ENCRYPTED PRIVATE KEY" -> decrypt(block.bytes(), password, passwordSetting);
            case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> wrap(block.bytes(), algorithm);
            default -> throw unsupported();
        };
    }

    /** A traditional key is PKCS#8 without the envelope that names its algorithm. */
    private static byte[] wrap(byte[] traditional, Der algorithm) {
        return Der.sequenceOf(new Der(Der.INTEGER, new byte[1]), algorithm, new Der(Der.OCTET_STRING, traditional))
                .encoded();
    }

    private static byte[] decrypt(byte[] encrypted, @Nullable String password, String passwordSetting)
            throws GeneralSecurityException {
        if (password == null) throw new KeyException("the key is encrypted: set " + passwordSetting);
        Der envelope = Der.parse(encrypted);
        Der scheme = envelope.child(0);
        Cipher cipher = scheme.child(0).hex().equals(PBES2)
                ? pbes2Cipher(scheme.child(1), password)
                : pbes1Cipher(encrypted, password);
        byte[] ciphertext = envelope.child(1).bytes();
        try {
            byte[] pkcs8 = cipher.doFinal(ciphertext);
            Der.parse(pkcs8).child(2); // one wrong password in 256 gets past the padding check
            return pkcs8;
        } catch (BadPaddingException | InvalidKeySpecException e) {
            throw new KeyException(passwordSetting + " is wrong");
        }
    }

    /** Java 17's own PBES2 knows neither triple DES, which {@code openssl req} picks, nor passwords beyond ASCII. */
    private static Cipher pbes2Cipher(Der parameters, String password) throws GeneralSecurityException {
        Der derivation = parameters.child(0);
        Der encryption = parameters.child(1);
        if (!derivation.child(0).hex().equals(PBKDF2)) throw unsupported();
        Der pbkdf2 = derivation.child(1);
        int iterations = iterations(pbkdf2);
        List<Der> fields = pbkdf2.children();
        Der last = fields.get(fields.size() - 1);
        String hash = last.isSequence() ? HASHES.get(last.child(0).hex()) : "SHA1";
        BlockCipher kind = CIPHERS.get(encryption.child(0).hex());
        byte[] salt = pbkdf2.child(0).bytes();
        if (hash == null || kind == null || salt.length == 0) throw unsupported();
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmac" + hash)
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, kind.keyBits()))
                .getEncoded();
        Cipher cipher = Cipher.getInstance(kind.algorithm() + "/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(key, kind.algorithm()),
                new IvParameterSpec(encryption.child(1).bytes()));
        return cipher;
    }

    private static Cipher pbes1Cipher(byte[] encrypted, String password) throws GeneralSecurityException {
        EncryptedPrivateKeyInfo info;
        try {
            info = new EncryptedPrivateKeyInfo(encrypted);
        } catch (IOException e) {
            throw unsupported();
        }
        iterations(Der.parse(encrypted).child(0).child(1));
        Cipher cipher = Cipher.getInstance(info.getAlgName());
        cipher.init(
                Cipher.DECRYPT_MODE,
                SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(new PBEKeySpec(password.toCharArray())),
                info.getAlgParameters());
        return cipher;
    }

    /** Both schemes put the count after the salt. */
    private static int iterations(Der saltAndCount) throws GeneralSecurityException {
        int iterations = saltAndCount.child(1).intValue();
        if (iterations < 1 || iterations > MAX_ITERATIONS) {
            throw new KeyException(
                    "the key asks for " + iterations + " rounds of hashing; the limit is " + MAX_ITERATIONS);
        }
        return iterations;
    }

    /** Catches a rotation that has replaced one of two files so far. Rarer kinds of key are left to the handshake. */
    private static boolean arePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(key.getAlgorithm());
        if (algorithm == null) return true;
        Signature signer = Signature.getInstance(algorithm);
        signer.initSign(key);
        signer.update((byte) 1);
        Signature verifier = Signature.getInstance(algorithm);
        verifier.initVerify(certified);
        verifier.update((byte) 1);
        try {
            return verifier.verify(signer.sign());
        } catch (SignatureException e) {
            return false; // keys of different sizes
        }
    }

    private static KeyException unsupported() {
        return new KeyException(
                "the key's form or encryption is not supported. Convert it: openssl pkcs8 -topk8 -v2 aes256");
    }
}
