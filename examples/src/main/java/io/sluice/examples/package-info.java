/**
 * Small programs that each show one way to use the producer, through its public API alone. Each runs on a mini-broker of
 * its own unless it is given an address. Read {@code QuickStart} first.
 */
package io.sluice.examples;
