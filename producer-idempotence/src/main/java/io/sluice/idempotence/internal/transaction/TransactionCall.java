package io.sluice.idempotence.internal.transaction;

/** What an application can ask of a transactional producer. */
public enum TransactionCall {
    INIT("initTransactions"),
    BEGIN("beginTransaction"),
    SEND("send"),
    SEND_OFFSETS("sendOffsetsToTransaction"),
    COMMIT("commitTransaction"),
    ABORT("abortTransaction");

    private final String methodName;

    TransactionCall(String methodName) {
        this.methodName = methodName;
    }

    public String methodName() {
        return methodName;
    }
}
