package io.sluice.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.internal.common.ProgressLine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressLineTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            68 | [#####-----] 50%  7 failed  264,910 acked  25.0 MB/s  2 s left
            50 | [#####-----] 50%  7 failed  264,910 acked
            30 | 50%  7 failed  264,910 acked
            24 | 50%  7 failed
            2  | ''
            """)
    void aNarrowTerminalLosesWholeFigures(int columns, String shown) {
        assertThat(ProgressLine.describe(columns, 50_000_000, 100_000_000, 264_910, 7, 2))
                .isEqualTo(shown);
    }
}
