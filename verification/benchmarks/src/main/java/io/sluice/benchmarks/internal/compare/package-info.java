/** The {@code ./compare} command: starts the brokers and the clients' JVMs, and reports. Read {@code Rows} first. */
package io.sluice.benchmarks.internal.compare;
