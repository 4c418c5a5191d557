/** Types that applications of the producer library import. Their names are released, and so stay as they are. */
package dev.thaw.core;
