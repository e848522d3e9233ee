package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextInputTest extends WithBroker {
    @ParameterizedTest
    @ValueSource(strings = {"één\n二\n", "één\r\n二\r\n", "\uFEFFéén\n二\n", "één\n二", "\uFEFFéén\r\n二"})
    void filesAsPeopleSaveThemGiveTheSameRecords(String text) throws IOException {
        produce("", file("a", text), file("b", text)).expect(0);

        assertThat(broker.values("t")).containsExactly("één", "二", "één", "二");
    }

    @Test
    void bytesAreNotDecoded() {
        byte[] line = {' ', (byte) 0xE9, 0, '\r', (byte) 0xFF, ' '};
        Run.of(ByteBuffer.allocate(7).put(line).put((byte) '\n').array(), line("produce"))
                .expect(0);

        assertThat(broker.records("t").get(0).value()).isEqualTo(line);
    }

    @Test
    void emptyLinesAreSentOrSkippedAndCountedEitherWay() {
        assertThat(produce("a\n\n\r\nb\n").expect(0).out()).contains("Took 2 empty lines");
        assertThat(produce("c\n\n", "--skip-empty").expect(0).out()).contains("Skipped 1 empty line.");

        assertThat(broker.values("t")).containsExactly("a", "", "", "b", "c");
    }

    @Test
    void utf16AndBareCarriageReturnsAreExplainedNotMisread() {
        assertThat(Run.of("a\nb\n".getBytes(UTF_16), line("produce")).expect(1).err())
                .contains("save it as UTF-8");
        assertThat(produce("a\rb\r").expect(1).err()).contains("-D '\\r'");
        assertThat(stored()).isEmpty();

        produce("a\rb\r", "-D", "\\r").expect(0);
        assertThat(broker.values("t")).containsExactly("a", "b");
    }

    @Test
    void readerPropertiesGiveHeadersKeysAndNulls() throws IOException {
        String config = file("reader", "parse.headers=TRUE \r\nnull.marker=NIL\r\nkey.separator=;\r\n");
        produce(
                        "h:1,i:NIL\tk=>v=>w\nNIL\tNIL=>NIL\n",
                        "--reader-config",
                        config,
                        "--reader-property",
                        "parse.key=true",
                        "--property",
                        "key.separator==>")
                .expect(0);

        assertThat(stored()).containsExactly("k|v=>w[h=1, i=null]", "null|null");
    }

    @Test
    void aSpaceAtTheEndOfASeparatorInAFileCounts() throws IOException {
        String config = file("reader", "parse.key=true \r\nkey.separator=, \r\n");

        produce("a,b, c\n", "--reader-config", config).expect(0);

        assertThat(stored()).containsExactly("a,b|c");
    }

    @Test
    void aBadLineIsNamedAndTheOthersGoOn() throws IOException {
        String file = file("in.txt", "a\t1\nno key\nb\t2\n");
        Run run = produce("", file, "--property", "parse.key=true").expect(1);

        assertThat(run.err()).contains(file + ":2: no key.separator \"\\t\"");
        assertThat(run.out()).contains("Sent 2 records", "FAILED: 1 record (1 UNPARSABLE)");
        assertThat(stored()).containsExactly("a|1", "b|2");
    }

    @Test
    void anUnknownReaderPropertyIsNamed() {
        assertThat(produce("a\n", "--property", "parse.keys=true").expect(0).err())
                .contains("parse.keys has no effect");
    }

    @Test
    void kcatFlagsWork() {
        produce(
                        "a=1;;=2;;b=;;3;;;;",
                        "-P",
                        "-K=",
                        "-D",
                        ";\\x3b",
                        "-Z",
                        "-k",
                        "@fixed",
                        "-H",
                        "h=x=y",
                        "-Hn",
                        "-p",
                        "0")
                .expect(0);

        assertThat(stored())
                .containsExactly(
                        "a|1[h=x=y, n=null]",
                        "@fixed|2[h=x=y, n=null]",
                        "b|null[h=x=y, n=null]",
                        "@fixed|3[h=x=y, n=null]");
    }

    @Test
    void asInKcatAFileIsOneRecordUnlessSplit() throws IOException {
        String file = file("f", "a\r\nb\n");
        produce("", "-P", file).expect(0);
        produce("", "-P", "-l", "-c", "1", file).expect(0);

        assertThat(broker.values("t")).containsExactly("a\r\nb\n", "a");
    }

    @Test
    void aMarkAloneIsAnEmptyFile() {
        produce("\uFEFF").expect(0);
        assertThat(stored()).isEmpty();

        produce("\uFEFF\n").expect(0);
        assertThat(stored()).containsExactly("null|");
    }
}
