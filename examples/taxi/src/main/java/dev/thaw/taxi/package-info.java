/** The taxi workload: the demo, and the producer behind {@code produce}. */
package dev.thaw.taxi;
