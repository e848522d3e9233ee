package io.sluice.producer.internal.connection;

import io.sluice.producer.SluiceException;
import org.jspecify.annotations.Nullable;

/** Why a connection broke or could not be made. The message names the address, the cause and, where known, the cure. */
public final class ConnectionFailure extends SluiceException {
    private static final long serialVersionUID = 1L;

    /** The steps of a connection's life, in order. */
    public enum Step {
        DNS,
        TCP,
        TLS,
        /** Asking the broker what it speaks and, after any login, who it is. */
        VERSIONS,
        SASL,
        /** It was ready, and broke in use. */
        REQUESTS
    }

    private final Step step;
    private final boolean canHeal;

    public ConnectionFailure(String message, Step step, boolean canHeal, @Nullable Throwable cause) {
        super(message, cause);
        this.step = step;
        this.canHeal = canHeal;
    }

    public Step step() {
        return step;
    }

    /** False if trying again is useless until someone changes a setting, a credential or the broker. */
    public boolean canHeal() {
        return canHeal;
    }
}
