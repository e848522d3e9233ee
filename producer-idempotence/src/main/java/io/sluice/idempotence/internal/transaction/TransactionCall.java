package io.sluice.idempotence.internal.transaction;

/** What an application can ask of a transactional producer. */
public enum TransactionCall {
    INIT("initTransactions"),
    BEGIN("beginTransaction"),
    SEND("send"),
    SEND_OFFSETS("sendOffsetsToTransaction"),
    PREPARE("prepareTransaction"),
    COMMIT("commitTransaction"),
    ABORT("abortTransaction"),
    COMMIT_PREPARED("commitPrepared"),
    ABORT_PREPARED("abortPrepared");

    private final String methodName;

    TransactionCall(String methodName) {
        this.methodName = methodName;
    }

    public String methodName() {
        return methodName;
    }
}
