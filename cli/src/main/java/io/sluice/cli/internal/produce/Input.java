package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.input.Format;
import io.sluice.cli.internal.input.Framing;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.input.OpenSource;
import io.sluice.cli.internal.input.Source;
import java.io.IOException;
import java.util.List;

/** What a run reads, and how that is split into lines. */
record Input(List<Source> sources, Framing framing, Format format, int maxLineBytes) {
    LineReader linesOf(OpenSource opened) throws IOException {
        return opened.lines(framing, format.isJson(), maxLineBytes);
    }
}
