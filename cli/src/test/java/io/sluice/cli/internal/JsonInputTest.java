package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.StoredRecord;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest extends WithBroker {
    @Test
    void linesAreUnchangedAndKeysAreAsWritten() {
        List<String> lines = List.of(
                " {\"id\" : \"鍵\\u00e9😀\", \"n\": 1.10} ",
                "{\"id\":123456789012345678901234567890}",
                "{\"big\":" + "9".repeat(5000) + ",\"id\":1.50e400}",
                "{\"inner\":{\"id\":1},\"id\":{\"a\": [1, \"é\"]}}",
                "{\"id\":null}");
        produce("\uFEFF" + String.join("\r\n \r\n", lines), "--format", "JSON", "--key-field", "id")
                .expect(0);

        assertThat(broker.values("t")).isEqualTo(lines);
        assertThat(broker.records("t"))
                .extracting(StoredRecord::keyText)
                .containsExactly("鍵é😀", "123456789012345678901234567890", "1.50e400", "{\"a\": [1, \"é\"]}", null);
    }

    @Test
    void pointersReachNestedFields() {
        String line = "{\"user\":{\"id\":7,\"tags\":[\"a\",\"b\"]},\"v\":true}";
        produce(line, "--key-field", "/user/id", "--header-field", "tag=/user/tags/1", "--header-field", "v")
                .expect(0);

        assertThat(stored()).containsExactly("7|" + line + "[tag=b, v=true]");
        assertThat(produce(line, "--key-field", "user.id").expect(1).err()).contains("write /user/id");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1700000000123                      |
            "1700000000123"                    |
            1.700000000123e12                  |
            "2023-11-14T23:13:20.123+01:00"    |
            "2023-11-14 22:13:20.123Z"         |
            1700000000.123                     | s
            1700000000.123                     |
            1700000000123456                   |
            1700000000123456789                |
            "2023-11-14T23:13:20.123+0100"     |
            "2023-11-14 23:13:20,123456+01"    |
            "2023-11-14 22:13:20.123 UTC"      |
            "2023/11/14 17:13:20.123 -05:00"   |
            "20231114t221320.123z"             |
            "2023-11-14T23:13:20.123+01:00[Europe/Paris]" |
            "2023-11-14 23:13:20.1234 +0100 CET m=+0.0021" |
            "[14/Nov/2023:14:13:20.123 -0800]" |
            "Tue, 14 Nov 2023 22:13:20.123 GMT" |
            "Tue Nov 14 22:13:20.123 UTC 2023" |
            "Tue Nov 14 23:13:20.123 GMT+01:00 2023" |
            "14-NOV-2023 22:13:20.1239999999999 utc" |
            "2023-11-15 01:13:20.123 +0300 +03" |
            "[20231114T221320.123Z]"           |
            1700000000123456789                | ns
            """)
    void timestamps(String written, String unit) {
        String line = "{\"at\":" + written + "}";
        (unit == null
                        ? produce(line, "--timestamp-field", "at")
                        : produce(line, "--timestamp-field", "at", "--timestamp-unit", unit))
                .expect(0);

        assertThat(broker.records("t").get(0).timestamp()).isEqualTo(1_700_000_000_123L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"id":1,"at":20231114}                | --timestamp-unit
            {"id":1,"at":"2023-11-14T22:13:20"}   | with a zone
            {"id":1,"at":"01/02/2023 10:00:00Z"}  | known form
            {"id":1,"at":"2023-11-14 10:00 CST"}  | known form
            {"id":1,"at":"2023-02-30T10:00:00Z"}  | is no time
            {"id":1,"at":-5}                      | before 1970
            {"id":1,"at":1e99}                    | too large
            {"at":null}                           | no field 'id'
            {"id":1,"id":2,"at":null}             | appears twice
            {"id":"\\ud800","at":null}            | surrogate
            {"id":1,"at":null}{"id":2}            | more than one JSON value
            {"id":1,                              | each value must be on one line
            {id:1}                                | not JSON near column
            """)
    void whatIsWrongOrAmbiguousIsNamed(String line, String cause) {
        assertThat(produce("\n" + line, "--key-field", "id", "--timestamp-field", "at")
                        .expect(1)
                        .err())
                .contains("<stdin>:2: ", cause);
        assertThat(stored()).isEmpty();
    }

    @Test
    void aTimeWithoutAZoneTakesTheOneGiven() {
        String lines = "{\"at\":\"2023-11-14 23:13:20,123\"}\n{\"at\":\"2023-11-14T22:13:20.123Z\"}";

        produce(lines, "--timestamp-field", "at", "--timestamp-zone", "Europe/Paris")
                .expect(0);

        assertThat(broker.records("t"))
                .extracting(StoredRecord::timestamp)
                .containsExactly(1_700_000_000_123L, 1_700_000_000_123L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[%s,%s]", "\uFEFF\r\n [\r\n  %s,\r\n  %s\r\n]\r\n", "[%s,\n%s,]", "[\n%s\n]\n[%s]"})
    void eachItemOfAnArrayIsARecord(String layout) {
        String first = "{ \"id\": 1.10, \"payload\": \"a ],\\\" \\\\\" }";
        String array = layout.formatted(first, "{\"id\": [2, {}], \"payload\": \"é\"}");

        produce(array, "--key-field", "id").expect(0);
        produce(array, "--format", "envelope").expect(0);

        assertThat(stored())
                .containsExactly(
                        "1.10|{\"id\":1.10,\"payload\":\"a ],\\\" \\\\\"}",
                        "[2,{}]|{\"id\":[2,{}],\"payload\":\"é\"}",
                        "null|a ],\" \\",
                        "null|é");
    }

    @Test
    void anArrayMayBeEmptyOrLongerThanALine() {
        produce("[]\n", "--format", "json").expect(0);
        produce("[" + "1234,".repeat(3000) + "5]", "--format", "json", "-X", "max.request.size=1000")
                .expect(0);

        assertThat(broker.values("t")).hasSize(3001).endsWith("1234", "5");
    }

    @Test
    void noPieceOfAnArrayBehindOtherTextIsSent() {
        assertThat(produce("// export\n[\n1,\n2\n]\n", "--format", "json")
                        .expect(1)
                        .err())
                .contains("does not start as an array");
        assertThat(stored()).isEmpty();
    }

    @Test
    void linesThatAreArraysStayWhole() {
        produce("[{\"a\": 1}]\n[{\"a\": 2}]\n", "--format", "json").expect(0);
        produce("[1, 2]\n", "--format", "json").expect(0);

        assertThat(broker.values("t")).containsExactly("[{\"a\": 1}]", "[{\"a\": 2}]", "[1, 2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 3]      | <stdin>:2: more than one JSON value
            {"a":     | cut short
            23        | cut short
            2}]       | a } too many
            "a        | does not end on its line
            ] x       | followed by something else
            """)
    void aBrokenArrayGivesTheItemsBeforeTheBreak(String rest, String cause) {
        assertThat(produce("[\n1,\n" + rest + "\n", "--format", "json")
                        .expect(1)
                        .err())
                .contains(cause);
        assertThat(broker.values("t")).containsExactly("1");
    }

    @Test
    void nestingHasALimit() {
        produce("[".repeat(1000) + "]".repeat(1000), "--format", "json").expect(0);
        assertThat(produce("[".repeat(500_000), "--format", "json").expect(1).err())
                .contains("nested more than 1000");
    }

    @Test
    void anotherEncodingIsNamed() {
        assertThat(Run.of("{\"a\":\"café au lait\"}".getBytes(ISO_8859_1), line("produce", "--format", "json"))
                        .expect(1)
                        .err())
                .contains("save the file as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "envelope"})
    void noPieceOfAnIndentedDocumentIsSent(String format) {
        String item = "{\"payload\":\"a\"}";
        for (String opening : List.of("{\n\"items\": [\n", "\uFEFF\r\n { \r\n\"items\": [\r\n")) {
            Run run = produce(opening + item + ",\n" + item + "\n]\n", "--format", format)
                    .expect(1);
            assertThat(run.err()).contains("JSON spread over lines", "jq -c").hasLineCount(1);
        }
        assertThat(stored()).isEmpty();

        produce(item + "\n{\n" + item, "--format", format).expect(1);
        assertThat(stored()).as("the records around one that was cut short").hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "envelope"})
    void theMarkOfAJoinedFileIsNamed(String format) {
        assertThat(produce("\uFEFF{\"payload\":\"a\"}\n".repeat(2), "--format", format)
                        .expect(1)
                        .err())
                .contains("<stdin>:2: the line starts with a byte-order mark");
    }
}
