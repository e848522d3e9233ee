package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.FinalizedFeature;
import io.sluice.protocol.internal.message.ApiVersionsResponse.SupportedFeature;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import java.util.regex.Pattern;

/** Not modelled: any feature but {@code transaction.version}. */
record ApiVersionsHandler(ApiVersionsRequest request, RequestContext context) implements ImmediateHandler {
    private static final String TRANSACTION_VERSION = "transaction.version";
    private static final Pattern SOFTWARE = Pattern.compile("[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?");

    @Override
    public Response answer() {
        if (context.version() >= 3
                && !(isLegal(request.clientSoftwareName()) && isLegal(request.clientSoftwareVersion()))) {
            throw new Refusal(INVALID_REQUEST);
        }
        checkAddressee();
        Versions versions = context.versions();
        boolean offersLevelTwo = versions.serves(ApiKey.PRODUCE, 12)
                && versions.serves(ApiKey.END_TXN, 5)
                && versions.serves(ApiKey.TXN_OFFSET_COMMIT, 5);
        short level = (short) context.cluster().transactionVersion(offersLevelTwo);
        return new ApiVersionsResponse(
                NONE,
                versions.advertised(),
                context.throttleMillis(),
                // Clients before version 4 cannot read a range that begins at 0.
                context.version() >= 4
                        ? List.of(new SupportedFeature(TRANSACTION_VERSION, (short) 0, (short) 2))
                        : List.of(),
                context.cluster().featuresEpoch(),
                List.of(new FinalizedFeature(TRANSACTION_VERSION, level, level)));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new ApiVersionsResponse(error, List.of(), 0, List.of(), -1, List.of());
    }

    /** Kafka makes this check only after a SASL login, because until then other code answers, which knows no ids. */
    private void checkAddressee() {
        String clusterId = request.clusterId();
        if ((clusterId == null) != (request.nodeId() == ApiVersionsRequest.ANY_NODE)) {
            throw new Refusal(INVALID_REQUEST);
        }
        if (clusterId == null || !context.login().isAdmitted()) return;
        if (!clusterId.equals(context.cluster().id())
                || request.nodeId() != context.node().id()) {
            throw new Refusal(ErrorCode.REBOOTSTRAP_REQUIRED);
        }
    }

    private static boolean isLegal(String software) {
        return SOFTWARE.matcher(software).matches();
    }
}
