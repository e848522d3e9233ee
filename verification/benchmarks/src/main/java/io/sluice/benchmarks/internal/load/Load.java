package io.sluice.benchmarks.internal.load;

import java.time.Duration;

/** One way of using a producer, which can be run and measured again and again in the same JVM. */
interface Load {
    Sample run(Duration length) throws Exception;
}
