/** What runs in each client's own JVM: a way of sending, and the meter around it. Read {@code Worker} first. */
package io.sluice.benchmarks.internal.load;
