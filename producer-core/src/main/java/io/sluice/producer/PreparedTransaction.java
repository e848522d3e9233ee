package io.sluice.producer;

import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.producer.internal.transaction.TokenFormat;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The token of a transaction that {@link Producer#prepareTransaction} has written in full and left open. Store it with
 * the application's own data, as {@link #toBytes bytes} or as {@link #toString text}. With it any transactional producer
 * of the cluster can commit or abort the transaction, even after this process has died.
 *
 * <p>Every later release reads it. It holds no secret and no record, and takes 32 bytes besides the transactional id
 * and one topic's name.
 */
public final class PreparedTransaction {
    private final PreparedState state;

    PreparedTransaction(PreparedState state) {
        this.state = state;
    }

    /**
     * Reads what {@link #toBytes} returned.
     *
     * @throws IllegalArgumentException if it is damaged, or in the format of a later release
     */
    public static PreparedTransaction fromBytes(byte[] token) {
        return new PreparedTransaction(TokenFormat.decode(token));
    }

    /**
     * Reads what {@link #toString} returned. White space around it, as a {@code CHAR} column adds, is ignored.
     *
     * @throws IllegalArgumentException if it is damaged, or in the format of a later release
     */
    public static PreparedTransaction parse(String token) {
        byte[] bytes;
        try {
            bytes = Base64.getUrlDecoder().decode(token.strip());
        } catch (IllegalArgumentException notBase64) {
            throw TokenFormat.damaged("it is not base64url text", notBase64);
        }
        return fromBytes(bytes);
    }

    /** The {@code transactional.id} of the producer that prepared it. */
    public String transactionalId() {
        return state.transactionalId();
    }

    /** The token, for a binary column. Its first byte is the version of its format. */
    public byte[] toBytes() {
        return TokenFormat.encode(state);
    }

    /** The token, for a text column: {@link #toBytes} in base64url without padding. */
    @Override
    public String toString() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(toBytes());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PreparedTransaction that && state.equals(that.state);
    }

    @Override
    public int hashCode() {
        return state.hashCode();
    }

    PreparedState state() {
        return state;
    }
}
