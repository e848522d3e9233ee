package io.sluice.protocol.internal.sasl;

import java.util.Arrays;
import javax.security.sasl.SaslException;

/**
 * A password for one SCRAM mechanism. Salting it takes thousands of hashes, and every broker of a cluster gives the same salt
 * for a user, so the last result is kept for the next login, as RFC 5802 allows. Thread-safe.
 */
public final class ScramPassword {
    private final Scram scram;
    private final String password;
    private byte[] lastSalt = {};
    private int lastIterations;
    private byte[] salted = {};

    public ScramPassword(Scram scram, String password) {
        this.scram = scram;
        this.password = password;
    }

    public Scram.Proofs prove(byte[] salt, int iterations, String transcript) throws SaslException {
        return scram.prove(saltedWith(salt, iterations), transcript);
    }

    Scram scram() {
        return scram;
    }

    private synchronized byte[] saltedWith(byte[] salt, int iterations) throws SaslException {
        if (iterations != lastIterations || !Arrays.equals(salt, lastSalt)) {
            salted = scram.salt(password, salt, iterations);
            lastSalt = salt.clone();
            lastIterations = iterations;
        }
        return salted;
    }
}
