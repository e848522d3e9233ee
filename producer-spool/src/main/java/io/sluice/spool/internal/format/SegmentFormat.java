package io.sluice.spool.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.compression.internal.Codec;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.Entry.Owner;
import io.sluice.spool.internal.format.Entry.Records;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Entries as bytes. An entry is a head and a body, each with its own checksum, so that recovery can trust the heads
 * without reading the records. A head's checksum also covers where it lies, so that a record which happens to contain a
 * piece of a spool is never taken for an entry.
 */
public final class SegmentFormat {
    public static final int VERSION = 1;

    /** A segment starts with its version, and then these. */
    private static final byte[] MAGIC = "SLSPOOL".getBytes(US_ASCII);

    public static final int PREAMBLE_BYTES = 1 + MAGIC.length;
    public static final int MAX_HEAD_BYTES = 1024;

    // Where a head's fixed fields are, after its checksum.
    private static final int TYPE_AT = 4;
    private static final int HEAD_LENGTH_AT = 5;
    private static final int BODY_LENGTH_AT = 7;
    private static final int BODY_CHECKSUM_AT = 11;
    static final int FIXED_BYTES = 15;

    private static final byte RECORDS = 1;
    private static final byte CURSOR = 2;
    private static final byte OWNER = 3;

    private static final int MAX_TEXT_BYTES = 255;
    private static final int KEY_BYTES = 1 + 4;
    private static final int RECORDS_BYTES = 8 + 1 + 4 + 8 + 8 + 4 + 8 + 4 + 8 + 1;
    private static final int CURSOR_BYTES = 8 + 8 + 16 + 1 + 1;
    private static final int NUMBERED_BYTES = 4 + 8 + 2 + 4 + 1;

    /** Leaves room to add to a position without overflow. */
    private static final long MAX_POSITION = Long.MAX_VALUE / 2;

    /** A head that has passed its checksum. The body follows it. */
    public record Head(Entry entry, int headBytes, int bodyBytes, int bodyChecksum) {
        public int entryBytes() {
            return headBytes + bodyBytes;
        }
    }

    private SegmentFormat() {}

    public static ByteBuffer preamble() {
        return ByteBuffer.allocate(PREAMBLE_BYTES)
                .put((byte) VERSION)
                .put(MAGIC)
                .flip();
    }

    /** The version that a segment's first bytes give, or 0 if they are not a preamble. */
    static int versionOf(ByteBuffer start) {
        boolean isPreamble = start.remaining() >= PREAMBLE_BYTES
                && start.slice(start.position() + 1, MAGIC.length).equals(ByteBuffer.wrap(MAGIC));
        return isPreamble ? Byte.toUnsignedInt(start.get(start.position())) : 0;
    }

    /** The size of the head of a topic's records. Topics' names are ASCII. */
    public static int recordsHeadBytes(String topic) {
        return FIXED_BYTES + KEY_BYTES + topic.length() + RECORDS_BYTES;
    }

    /** As much of an id as an entry keeps. */
    public static String storable(String id) {
        String ascii = id.replaceAll("[^ -~]", "?");
        return ascii.substring(0, Math.min(ascii.length(), MAX_TEXT_BYTES));
    }

    /** The head for an entry that will lie at this offset of this segment. */
    public static ByteBuffer encodeHead(Entry entry, List<ByteBuffer> body, long segment, long offset) {
        ByteBuffer head;
        if (entry instanceof Records records) {
            head = encode(records);
        } else {
            head = entry instanceof Cursor cursor ? encode(cursor) : encode((Owner) entry);
        }
        CRC32C bodyChecksum = new CRC32C();
        int bodyBytes = 0;
        for (ByteBuffer part : body) {
            bodyBytes += part.remaining();
            bodyChecksum.update(part.duplicate());
        }
        head.flip()
                .putShort(HEAD_LENGTH_AT, (short) head.limit())
                .putInt(BODY_LENGTH_AT, bodyBytes)
                .putInt(BODY_CHECKSUM_AT, (int) bodyChecksum.getValue());
        return head.putInt(0, checksumOf(head, segment, offset));
    }

    /** Returns the head at the buffer's position, which does not move, or null if those bytes are no head. */
    public static @Nullable Head decodeHead(ByteBuffer bytes, long segment, long offset) {
        int headBytes = claimedHeadBytes(bytes);
        if (headBytes < FIXED_BYTES || headBytes > bytes.remaining()) return null;
        ByteBuffer head = bytes.slice(bytes.position(), headBytes);
        int bodyBytes = head.getInt(BODY_LENGTH_AT);
        if (bodyBytes < 0 || bodyBytes > Integer.MAX_VALUE - 2 * MAX_HEAD_BYTES) return null;
        if (head.getInt(0) != checksumOf(head, segment, offset)) return null;
        try {
            head.position(FIXED_BYTES);
            Entry entry = switch (head.get(TYPE_AT)) {
                case RECORDS -> decodeRecords(head);
                case CURSOR -> decodeCursor(head);
                default -> new Owner(getText(head), getText(head), head.get() != 0, head.getLong());
            };
            return new Head(entry, headBytes, bodyBytes, head.getInt(BODY_CHECKSUM_AT));
        } catch (BufferUnderflowException | IllegalArgumentException nonsense) {
            return null;
        }
    }

    /** How long the head at the buffer's position says it is, unchecked; or -1 if it is surely no head. */
    static int claimedHeadBytes(ByteBuffer bytes) {
        if (bytes.remaining() < FIXED_BYTES) return -1;
        byte type = bytes.get(bytes.position() + TYPE_AT);
        int headBytes = bytes.getShort(bytes.position() + HEAD_LENGTH_AT);
        return type >= RECORDS && type <= OWNER && headBytes <= MAX_HEAD_BYTES ? headBytes : -1;
    }

    public static boolean isIntact(Head head, ByteBuffer body) {
        CRC32C checksum = new CRC32C();
        checksum.update(body.duplicate());
        return body.remaining() == head.bodyBytes() && (int) checksum.getValue() == head.bodyChecksum();
    }

    private static ByteBuffer encode(Records records) {
        BatchShape shape = records.shape();
        return putKey(start(RECORDS, recordsHeadBytes(records.key().topic())), records.key())
                .putLong(records.first())
                .put((byte) shape.codec().id())
                .putInt(shape.records())
                .putLong(shape.baseTimestampMillis())
                .putLong(shape.maxTimestampMillis())
                .putInt(shape.rawBytes())
                .putLong(records.storedMillis())
                .putInt(records.wantedPartition())
                .putLong(records.placedUpTo())
                .put(flag(records.isCopy()));
    }

    private static Records decodeRecords(ByteBuffer head) {
        PartitionKey key = getKey(head);
        long first = within(0, head.getLong(), MAX_POSITION);
        Codec codec = Codec.forId(head.get());
        if (codec == null) throw new IllegalArgumentException("no such codec");
        BatchShape shape = new BatchShape(
                codec, atLeast(1, head.getInt()), head.getLong(), head.getLong(), atLeast(1, head.getInt()));
        return new Records(
                key,
                first,
                shape,
                head.getLong(),
                atLeast(-1, head.getInt()),
                within(0, head.getLong(), MAX_POSITION),
                head.get() != 0);
    }

    private static ByteBuffer encode(Cursor cursor) {
        int bytes = FIXED_BYTES
                + KEY_BYTES
                + cursor.key().topic().length()
                + CURSOR_BYTES
                + cursor.numbered().size() * NUMBERED_BYTES;
        ByteBuffer head = putKey(start(CURSOR, bytes), cursor.key())
                .putLong(cursor.settled())
                .putLong(cursor.nextOffset())
                .putLong(cursor.topicId().getMostSignificantBits())
                .putLong(cursor.topicId().getLeastSignificantBits())
                .put(flag(cursor.mayHaveGap()))
                .put((byte) cursor.numbered().size());
        for (Numbered batch : cursor.numbered()) {
            head.putInt(batch.records())
                    .putLong(batch.producerId())
                    .putShort(batch.epoch())
                    .putInt(batch.sequence())
                    .put(flag(batch.isProbed()));
        }
        return head;
    }

    private static Cursor decodeCursor(ByteBuffer head) {
        PartitionKey key = getKey(head);
        long settled = within(0, head.getLong(), MAX_POSITION);
        long nextOffset = within(0, head.getLong(), MAX_POSITION);
        UUID topicId = new UUID(head.getLong(), head.getLong());
        boolean mayHaveGap = head.get() != 0;
        List<Numbered> numbered = new ArrayList<>();
        for (int left = head.get(); left > 0; left--) {
            numbered.add(new Numbered(
                    atLeast(1, head.getInt()),
                    head.getLong(),
                    head.getShort(),
                    atLeast(0, head.getInt()),
                    head.get() != 0));
        }
        return new Cursor(key, settled, nextOffset, topicId, mayHaveGap, List.copyOf(numbered));
    }

    private static ByteBuffer encode(Owner owner) {
        ByteBuffer head = start(
                OWNER,
                FIXED_BYTES
                        + 1
                        + owner.clusterId().length()
                        + 1
                        + owner.bootId().length()
                        + 1
                        + 8);
        return putText(putText(head, owner.clusterId()), owner.bootId())
                .put(flag(owner.isSynced()))
                .putLong(owner.earlierBytes());
    }

    private static ByteBuffer start(byte type, int headBytes) {
        return ByteBuffer.allocate(headBytes).put(TYPE_AT, type).position(FIXED_BYTES);
    }

    private static int checksumOf(ByteBuffer head, long segment, long offset) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(segment)
                .putLong(offset)
                .array());
        checksum.update(head.slice(TYPE_AT, head.limit() - TYPE_AT));
        return (int) checksum.getValue();
    }

    private static ByteBuffer putKey(ByteBuffer head, PartitionKey key) {
        return putText(head, key.topic()).putInt(key.partition());
    }

    private static PartitionKey getKey(ByteBuffer head) {
        return new PartitionKey(getText(head), atLeast(PartitionKey.UNASSIGNED, head.getInt()));
    }

    private static ByteBuffer putText(ByteBuffer head, String text) {
        return head.put((byte) text.length()).put(text.getBytes(US_ASCII));
    }

    private static String getText(ByteBuffer head) {
        byte[] text = new byte[Byte.toUnsignedInt(head.get())];
        head.get(text);
        return new String(text, US_ASCII);
    }

    private static byte flag(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static int atLeast(int min, int value) {
        return (int) within(min, value, Integer.MAX_VALUE);
    }

    private static long within(long min, long value, long max) {
        if (value < min || value > max) throw new IllegalArgumentException("out of range");
        return value;
    }
}
