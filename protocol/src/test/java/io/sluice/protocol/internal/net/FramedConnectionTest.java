package io.sluice.protocol.internal.net;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FramedConnectionTest {
    private static final int MAX_FRAME_BYTES = 100 * 1024 * 1024;

    private final ScriptedTransport transport = new ScriptedTransport();
    private Selector selector;
    private SocketChannel channel;
    private SelectionKey key;
    private FramedConnection connection;

    @BeforeEach
    void open() throws IOException {
        selector = Selector.open();
        channel = SocketChannel.open();
        key = channel.configureBlocking(false).register(selector, 0);
        connection = new FramedConnection(transport, key, MAX_FRAME_BYTES);
    }

    @AfterEach
    void close() throws IOException {
        channel.close();
        selector.close();
    }

    @Test
    void framesOfManySizesCrossARealSocketIntactAndInOrder() throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(anyPort);
                FramedConnection sender = over(SocketChannel.open(server.getLocalAddress()));
                FramedConnection receiver = over(server.accept())) {
            Random random = new Random(1);
            List<ByteBuffer> sent = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                byte[] body = new byte[random.nextInt(1 << random.nextInt(22))];
                random.nextBytes(body);
                sent.add(ByteBuffer.wrap(body));
                sender.send(frame(body, 1 + random.nextInt(40_000)));
            }

            List<ByteBuffer> received = new ArrayList<>();
            sender.flush();
            while (received.size() < sent.size()) {
                assertThat(selector.select(ready -> {}, 60_000)).isPositive();
                sender.flush();
                received.addAll(readAll(receiver));
            }

            assertThat(received).isEqualTo(sent);
            assertThat(sender.hasUnwrittenFrames()).isFalse();
            assertThat(sender.backlogBytes()).isZero();
        }
    }

    @Test
    void theBacklogTellsHowFarTheFramesGotEvenAfterClosing() throws IOException {
        transport.roomBytes = 15;
        for (int i = 0; i < 3; i++) {
            connection.send(frame(new byte[10], 4));
        }

        connection.flush();
        assertThat(connection.backlogBytes()).isEqualTo(27);
        assertThat(key.interestOps()).isEqualTo(OP_READ | OP_WRITE);

        connection.close();
        connection.close();
        assertThat(connection.backlogBytes()).isEqualTo(27);
        assertThat(connection.hasUnwrittenFrames()).isTrue();
    }

    @Test
    void bytesThatWereOnlyStagedOrCameAfterTheCloseStayInTheBacklog() throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(anyPort);
                FramedConnection sender = over(SocketChannel.open(server.getLocalAddress()));
                SocketChannel receiver = server.accept()) {
            int bodyBytes = 20_000_000; // more than the two sockets hold
            sender.send(frame(new byte[bodyBytes], 40_000));
            sender.flush();
            sender.close();
            sender.send(frame(new byte[10], 4));

            int arrivedBytes = receiver.socket().getInputStream().readAllBytes().length;
            assertThat(arrivedBytes).isLessThan(bodyBytes);
            assertThat(sender.backlogBytes()).isEqualTo(4 + bodyBytes + 14 - arrivedBytes);
        }
    }

    @Test
    void aFrameIsNotWrittenWhileTheTransportHoldsItsBytes() throws IOException {
        transport.holdsOutput = true;
        connection.send(frame(new byte[10], 4));
        connection.flush();
        assertThat(connection.hasUnwrittenFrames()).isTrue();
        assertThat(key.interestOps()).isEqualTo(OP_READ | OP_WRITE);

        transport.holdsOutput = false;
        connection.flush();
        assertThat(connection.hasUnwrittenFrames()).isFalse();
        assertThat(key.interestOps()).isEqualTo(OP_READ);
    }

    @Test
    void framesWaitForTheHandshakeWithoutSpinningTheSelector() throws IOException {
        transport.established = false;
        connection.send(frame(new byte[10], 4));
        connection.flush();
        assertThat(connection.read()).isNull();
        assertThat(transport.reads + transport.writes).isZero();
        assertThat(key.interestOps()).isEqualTo(OP_READ);

        transport.established = true;
        assertThat(connection.read()).isNull();
        assertThat(key.interestOps()).isEqualTo(OP_READ | OP_WRITE);
    }

    @Test
    void smallFramesShareOneWriteAndOneRead() throws IOException {
        loopBack(20);

        assertThat(readAll(connection)).hasSize(20);
        assertThat(List.of(transport.writes, transport.reads)).containsExactly(1, 1);
    }

    @Test
    void inputThatTheTransportHoldsIsReadWithoutTheSelector() throws IOException {
        transport.holdsInput = true;
        loopBack(5);

        assertThat(readAll(connection)).hasSize(5);
    }

    @Test
    void aPausedConnectionKeepsWhatItHadRead() throws IOException {
        loopBack(3);
        assertThat(connection.read()).isNotNull();

        connection.pauseReading();
        assertThat(connection.read()).isNull();
        assertThat(key.interestOps()).isZero();

        connection.resumeReading();

        assertThat(readAll(connection)).hasSize(2);
    }

    @Test
    void memoryFollowsTheBytesThatArriveNotTheLengthAnnounced() throws IOException {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        transport.incoming = ByteBuffer.allocate(10_000).putInt(0, MAX_FRAME_BYTES);

        long before = threads.getCurrentThreadAllocatedBytes();
        ByteBuffer frame = connection.read();
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(frame).isNull();
        assertThat(allocated).isLessThan(1_000_000);
        assertThat(connection.announcedFrameBytes()).isEqualTo(MAX_FRAME_BYTES);
        assertThat(connection.unfinishedFrame().remaining()).isEqualTo(9996);
        transport.ended = true;
        assertThatThrownBy(connection::read).isInstanceOf(EOFException.class).hasMessageContaining("middle of a frame");
    }

    @ParameterizedTest
    @CsvSource({
        "15030300, true, false",
        "16030100, true, false",
        "48545450, false, true",
        "06400001, false, false",
        "ffffffff, false, false"
    })
    void anImpossibleLengthSaysWhatItLooksLike(String hex, boolean tls, boolean http) {
        transport.incoming = ByteBuffer.wrap(HexFormat.of().parseHex(hex));

        assertThatThrownBy(connection::read)
                .hasMessageContaining(hex)
                .isInstanceOfSatisfying(
                        FrameSizeException.class,
                        e -> assertThat(List.of(e.looksLikeTls(), e.looksLikeHttp()))
                                .containsExactly(tls, http));
    }

    private FramedConnection over(SocketChannel socket) throws IOException {
        SelectionKey socketKey = socket.configureBlocking(false).register(selector, 0);
        return new FramedConnection(new PlainTransport(socket), socketKey, MAX_FRAME_BYTES);
    }

    /** Sends small frames, and makes what was written the input. */
    private void loopBack(int frames) throws IOException {
        for (int i = 0; i < frames; i++) {
            connection.send(frame(new byte[i], 4));
        }
        connection.flush();
        transport.incoming = ByteBuffer.wrap(transport.taken.toByteArray());
    }

    private static List<ByteBuffer> readAll(FramedConnection from) throws IOException {
        List<ByteBuffer> frames = new ArrayList<>();
        for (ByteBuffer frame = from.read(); frame != null; frame = from.read()) {
            frames.add(frame);
        }
        return frames;
    }

    private static ByteBuffer[] frame(byte[] body, int partBytes) {
        List<ByteBuffer> parts = new ArrayList<>();
        parts.add(ByteBuffer.allocate(Integer.BYTES).putInt(0, body.length));
        for (int from = 0; from < body.length; from += partBytes) {
            parts.add(ByteBuffer.wrap(body, from, Math.min(partBytes, body.length - from)));
        }
        return parts.toArray(ByteBuffer[]::new);
    }
}
