package io.sluice.broker.internal.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.broker.internal.message.group.OffsetFetchRequest;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FramesTest {
    @Test
    void recordsAreSplicedIntoTheFrameWithoutCopyingOrMoving() {
        ByteBuffer first = ByteBuffer.wrap(new byte[] {1, 2});
        ByteBuffer second = ByteBuffer.wrap(new byte[] {0, 3, 4}).position(1);
        var partition = new ProduceRequest.Partition(0, List.of(first, second));
        var request = new ProduceRequest(null, (short) -1, 1000, List.of(new TopicData<>("t", List.of(partition))));

        ByteBuffer[] frame = Frames.request(request, (short) 9, 1, null);
        first.put(0, (byte) 9);

        ByteBuffer received = Frames.asReceived(frame);
        ProduceRequest read =
                Frames.readRequest(Frames.readRequestHeader(received), received, ProduceRequest::readFrom);
        assertThat(read.topics().get(0).partitions().get(0).records()).containsExactly(hex("09020304"));
        assertThat(second.position()).isEqualTo(1);
    }

    @Test
    void aTooNewApiVersionsIsAnsweredAndReadInVersionZero() {
        RequestHeader header = Frames.readRequestHeader(hex("0012 0063 00000007 ffff 00"));
        ApiVersionsResponse refusal = ApiVersionsResponse.unsupportedVersion(ApiVersion.of(ApiKey.API_VERSIONS));

        ByteBuffer frame = Frames.asReceived(Frames.response(header, refusal));

        assertThat(frame).isEqualTo(hex("00000007 0023 00000001 0012 0000 0005"));
        assertThat(Frames.readResponse(new ApiVersionsRequest("a", "1"), (short) 4, 7, frame))
                .isEqualTo(refusal);
    }

    @Test
    void anErrorCodeFromTheFutureIsAnUnknownServerError() {
        var response =
                Frames.readResponse(new SaslHandshakeRequest("PLAIN"), (short) 1, 7, hex("00000007 7fff 00000000"));
        assertThat(response.errorCode()).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
    }

    @Test
    void theAnswerToAnotherRequestIsRefused() {
        assertThatThrownBy(() -> Frames.readResponse(
                        new SaslHandshakeRequest("PLAIN"), (short) 1, 8, hex("00000007 0000 00000000")))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessage("Expected the response to request 8, not to 7");
    }

    @ParameterizedTest
    @CsvSource({
        "7000 0000 00000001 ffff, API key 28672",
        "0000 0002 00000001 ffff, 'PRODUCE has versions 3 to 13, not 2'",
        "0003 0001 00000001 ffff 7fffffff, claims 2147483647 elements",
        "0003 0001 00000001 ffff fffffffe, claims -2 elements",
        "0003 0001 00000001 ffff 00000001 ffff, required string is null",
        "0003 0009 00000001 ffff 00 ffffffff0f, does not fit in 31 bits",
        "0003 0009 00000001 ffff 00 808080808001, does not fit in 31 bits",
        "0003 0009 00000001 ffff 00 02 ffff7f, the limit is 32767",
        "0003 0009 00000001 ffff 01 00 ffffffff07, needs 2147483647 bytes",
        "0024 0001 00000001 ffff 7fffffff, needs 2147483647 bytes",
        "0024 0001 00000001 ffff ffffffff, needs -1 bytes"
    })
    void anImpossibleRequestIsRefusedWithTheReason(String frame, String reason) {
        assertMalformed(hex(frame), reason);
    }

    @Test
    void smallArraysCannotAddUpToAHugeMessage() {
        var topic = new TopicPartitions("t", Collections.nCopies(1000, 0));
        var request =
                new OffsetFetchRequest("g", Collections.nCopies(Frames.MAX_REQUEST_ELEMENTS / 1000, topic), false);
        assertMalformed(
                Frames.asReceived(Frames.request(request, (short) 7, 1, null)), "more than 250000 array elements");
    }

    @ParameterizedTest
    @EnumSource
    void aRequestCutShortAnywhereIsMalformed(ApiKey api) {
        ByteBuffer whole = new RandomMessages(api, api.maxVersion(), 1, true).request();
        for (int length = 0; length < whole.remaining(); length++) {
            assertMalformed(whole.slice(0, length), "remain");
        }
    }

    private static void assertMalformed(ByteBuffer frame, String reason) {
        assertThatThrownBy(() -> Requests.read(Frames.readRequestHeader(frame), frame))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining(reason);
    }

    private static ByteBuffer hex(String digits) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(digits.replace(" ", "")));
    }
}
