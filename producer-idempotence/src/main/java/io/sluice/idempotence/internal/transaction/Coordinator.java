package io.sluice.idempotence.internal.transaction;

/** Whom a request is for: the coordinator of a transactional id, or that of a consumer group. */
public record Coordinator(byte keyType, String key) {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

    static Coordinator ofGroup(String groupId) {
        return new Coordinator(GROUP, groupId);
    }

    static Coordinator ofTransaction(String transactionalId) {
        return new Coordinator(TRANSACTION, transactionalId);
    }

    @Override
    public String toString() {
        return keyType == GROUP ? "the coordinator of group " + key : "the transaction coordinator";
    }
}
