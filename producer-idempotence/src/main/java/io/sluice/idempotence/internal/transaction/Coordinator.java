package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorResponse;

/** The coordinator of a transactional id, or that of a consumer group. */
record Coordinator(byte keyType, String key) implements Recipient<FindCoordinatorResponse> {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;
    private static final short FIRST_VERSION_WITH_KEY_TYPE = 1;

    static Coordinator ofGroup(String groupId) {
        return new Coordinator(GROUP, groupId);
    }

    static Coordinator ofTransaction(String transactionalId) {
        return new Coordinator(TRANSACTION, transactionalId);
    }

    @Override
    public FindCoordinatorRequest lookup() {
        return new FindCoordinatorRequest(key, keyType);
    }

    @Override
    public short minLookupVersion() {
        return FIRST_VERSION_WITH_KEY_TYPE;
    }

    @Override
    public Location locationIn(FindCoordinatorResponse response) {
        return new Location(response.errorCode(), response.nodeId(), response.host(), response.port());
    }

    @Override
    public String toString() {
        return keyType == GROUP ? "the coordinator of group " + key : "the transaction coordinator";
    }
}
