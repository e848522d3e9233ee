/** A program for the framework tests to run. Its code knows nothing of Sluice. */
package io.sluice.apps.flink;
