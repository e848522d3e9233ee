package io.sluice.spool.internal.log;

/**
 * Why a broker will never take a record, in the words of the dead-letter file.
 *
 * @param mayBeWritten whether an earlier attempt, which went unanswered, may have been taken
 */
public record Rejection(String reason, boolean mayBeWritten, String explanation) {}
