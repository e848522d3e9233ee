package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.IOException;
import java.util.function.ObjLongConsumer;

/** What a broker says it can speak. */
final class BrokerVersions {
    static final short NONE = -1;

    private static final ApiVersionsRequest QUESTION = new ApiVersionsRequest("sluice", "0.2.0");

    private final ApiVersionsResponse answer;

    private BrokerVersions(ApiVersionsResponse answer) {
        this.answer = answer;
    }

    /** Asks in our newest version, and steps down if the broker is older. */
    static void negotiate(Dialogue dialogue, ObjLongConsumer<BrokerVersions> then, long nowNanos) {
        ask(dialogue, ApiKey.API_VERSIONS.maxVersion(), then, nowNanos);
    }

    private static void ask(Dialogue dialogue, short version, ObjLongConsumer<BrokerVersions> then, long nowNanos) {
        ObjLongConsumer<ApiVersionsResponse> onAnswer = (answer, answeredNanos) -> {
            ErrorCode error = answer.errorCode();
            if (error == ErrorCode.NONE) {
                new BrokerVersions(answer).requireBroker(dialogue, then, answeredNanos);
            } else if (error != ErrorCode.UNSUPPORTED_VERSION) {
                dialogue.fail(new IOException("it answered " + error), answeredNanos);
            } else if (version == 0) {
                dialogue.fail(
                        new FinalRefusal(Step.VERSIONS, "it accepts no version of ApiVersions that we know"),
                        answeredNanos);
            } else {
                ApiVersion hint = answer.versionsOf(ApiKey.API_VERSIONS); // brokers before 2.4 give none
                int lower = hint == null ? 0 : Math.max(0, Math.min(hint.maxVersion(), version - 1));
                ask(dialogue, (short) lower, then, answeredNanos);
            }
        };
        dialogue.ask(QUESTION, version, onAnswer, nowNanos);
    }

    /** The failure counts as one that can heal, because the other addresses of a bootstrap list may well serve. */
    private void requireBroker(Dialogue dialogue, ObjLongConsumer<BrokerVersions> then, long nowNanos) {
        if (highest(ApiKey.METADATA, 0, Short.MAX_VALUE) != NONE) {
            then.accept(this, nowNanos);
        } else {
            String why =
                    "this port serves no Metadata version that we know. It is probably a KRaft controller's: use a broker's port";
            dialogue.fail(new IOException(why), nowNanos);
        }
    }

    /** The highest version within the range that the broker has too, or {@link #NONE}. */
    short highest(ApiKey api, int min, int max) {
        ApiVersion theirs = answer.versionsOf(api);
        if (theirs == null) return NONE;
        int highest = Math.min(Math.min(max, api.maxVersion()), theirs.maxVersion());
        return highest < Math.max(Math.max(min, api.minVersion()), theirs.minVersion()) ? NONE : (short) highest;
    }

    short highestShared(ApiKey api, int min, int max, BrokerConnection connection) {
        short version = highest(api, min, max);
        if (version != NONE) return version;
        ApiVersion theirs = answer.versionsOf(api);
        String offered =
                theirs == null ? "no version" : "versions " + theirs.minVersion() + " to " + theirs.maxVersion();
        throw new UnsupportedVersionFailure("The broker at %s offers %s of %s, and this producer needs one of %d to %d"
                .formatted(connection.address(), offered, api, min, max));
    }

    short featureLevel(String feature) {
        return answer.finalizedLevel(feature);
    }

    long featuresEpoch() {
        return answer.finalizedFeaturesEpoch();
    }
}
