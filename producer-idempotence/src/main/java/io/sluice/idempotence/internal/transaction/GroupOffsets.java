package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Offsets that one member of a consumer group wants committed with the transaction. */
public record GroupOffsets(
        String groupId,
        int generationId,
        String memberId,
        @Nullable String groupInstanceId,
        List<TopicData<TxnOffsetCommitRequest.Partition>> topics) {

    /** Whether the application counts on the broker to refuse these if the member has been replaced. */
    boolean namesMember() {
        return generationId >= 0 || !memberId.isEmpty() || groupInstanceId != null;
    }
}
