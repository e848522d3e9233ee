package io.sluice.producer;

/** A waiting thread was interrupted. Creating one sets the thread's interrupt flag again. */
public final class InterruptException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public InterruptException(InterruptedException cause) {
        this("Interrupted while waiting", cause);
    }

    public InterruptException(String message) {
        this(message, new InterruptedException());
    }

    public InterruptException(String message, InterruptedException cause) {
        super(message, cause);
        Thread.currentThread().interrupt();
    }
}
