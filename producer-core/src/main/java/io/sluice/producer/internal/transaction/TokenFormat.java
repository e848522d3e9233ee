package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.LogPosition;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.idempotence.internal.transaction.TransactionProtocol;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a prepared transaction, which {@code docs/transactions.md} lays out. Applications keep tokens in
 * their databases, so a change needs a new version, and every earlier one must still be read.
 */
public final class TokenFormat {
    private static final byte VERSION = 1;
    private static final LogPosition NO_BATCH = new LogPosition("", -1, -1);

    /** In place of the protocol's number, for a transaction that needs no EndTxn. */
    private static final byte EMPTY = 0;

    private static final byte PROTOCOL_1 = 1;
    private static final byte PROTOCOL_2 = 2;

    private TokenFormat() {}

    public static byte[] encode(PreparedState state) {
        LogPosition lastBatch = Objects.requireNonNullElse(state.lastBatch(), NO_BATCH);
        byte protocol = state.protocol() == TransactionProtocol.V2 ? PROTOCOL_2 : PROTOCOL_1;
        WireWriter fields = new WireWriter(false)
                .int8(VERSION)
                .int8(state.isEmpty() ? EMPTY : protocol)
                .int64(state.producer().id())
                .int16(state.producer().epoch())
                .string(state.transactionalId())
                .string(lastBatch.topic())
                .int32(lastBatch.partition())
                .int64(lastBatch.offset());
        ByteBuffer token = ByteBuffer.allocate(fields.size() + Integer.BYTES);
        for (ByteBuffer part : fields.toBuffers()) {
            token.put(part);
        }
        byte[] bytes = token.array();
        token.putInt(checksumOf(bytes));
        return bytes;
    }

    public static PreparedState decode(byte[] token) {
        if (token.length <= Integer.BYTES) {
            throw damaged("it has only " + token.length + " bytes", null);
        }
        if (token[0] != VERSION) {
            throw new IllegalArgumentException("The prepared transaction's token is in format "
                    + Byte.toUnsignedInt(token[0]) + ", and this release reads format " + VERSION
                    + ". Use the release that wrote it or a later one, and check that it is a token");
        }
        if (ByteBuffer.wrap(token).getInt(token.length - Integer.BYTES) != checksumOf(token)) {
            throw damaged("its checksum is wrong", null);
        }
        try {
            return readFields(new WireReader(ByteBuffer.wrap(token, 1, token.length - 1 - Integer.BYTES), false, 0));
        } catch (MalformedMessageException malformed) {
            throw damaged("its fields cannot be read", malformed);
        }
    }

    public static IllegalArgumentException damaged(String how, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                "The prepared transaction's token is damaged: " + how
                        + ". Store it whole and unchanged, in a column that is long enough",
                cause);
    }

    private static PreparedState readFields(WireReader in) {
        byte kind = in.int8();
        TransactionProtocol protocol = switch (kind) {
            case EMPTY -> null;
            case PROTOCOL_1 -> TransactionProtocol.V1;
            case PROTOCOL_2 -> TransactionProtocol.V2;
            default -> throw damaged("it names transaction protocol " + kind, null);
        };
        ProducerId producer = new ProducerId(in.int64(), in.int16());
        String transactionalId = in.string();
        LogPosition lastBatch = new LogPosition(in.string(), in.int32(), in.int64());
        return new PreparedState(
                transactionalId, producer, protocol, kind == EMPTY, lastBatch.equals(NO_BATCH) ? null : lastBatch);
    }

    /** Covers all but the last four bytes, where it is stored. */
    private static int checksumOf(byte[] token) {
        CRC32C checksum = new CRC32C();
        checksum.update(token, 0, token.length - Integer.BYTES);
        return (int) checksum.getValue();
    }
}
