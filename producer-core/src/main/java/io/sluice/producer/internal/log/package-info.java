/** Keeps trouble that repeats from flooding the log. Sender thread. */
@NullMarked
package io.sluice.producer.internal.log;

import org.jspecify.annotations.NullMarked;
