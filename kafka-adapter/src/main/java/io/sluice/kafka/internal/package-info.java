/** Services that the core looks up while it constructs a producer. They have to be public, but are not supported. */
package io.sluice.kafka.internal;
