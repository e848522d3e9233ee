package io.sluice.cli.internal.produce;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;

/**
 * Why a line or its record did not get through.
 *
 * @param reason the name of a {@link Reason}, or one of the constants here
 * @param affectsOthers whether the records that follow can be expected to fail too
 */
record FailureCause(String reason, Delivery delivery, String explanation, boolean affectsOthers) {
    static final String UNPARSABLE = "UNPARSABLE";
    static final String LINE_TOO_LONG = "LINE_TOO_LONG";
    static final String NOT_SENT = "NOT_SENT";

    static FailureCause of(Exception failure) {
        String explanation = String.valueOf(failure.getMessage());
        if (!(failure instanceof DeliveryException known)) return notSent(explanation);
        boolean ownFault = switch (known.reason()) {
            case TOO_LARGE, INVALID_RECORD, FILTERED, INTERCEPTOR_FAILED -> true;
            default -> false;
        };
        return new FailureCause(known.reason().name(), known.delivery(), explanation, !ownFault);
    }

    static FailureCause notSent(String explanation) {
        return new FailureCause(NOT_SENT, Delivery.NOT_WRITTEN, explanation, true);
    }

    static FailureCause ofLine(String reason, String explanation) {
        return new FailureCause(reason, Delivery.NOT_WRITTEN, explanation, false);
    }
}
