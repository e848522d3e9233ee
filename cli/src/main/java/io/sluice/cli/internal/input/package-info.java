/**
 * Turns files and pipes into records, on the reading thread: {@code OpenSource} unpacks, {@code LineReader} splits,
 * and a {@code Format} parses. It sends nothing. Read {@code InputOptions} first.
 */
package io.sluice.cli.internal.input;
