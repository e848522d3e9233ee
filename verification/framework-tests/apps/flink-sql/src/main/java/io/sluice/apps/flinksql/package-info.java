/** The Flink jobs, writing through the SQL connector. */
package io.sluice.apps.flinksql;
