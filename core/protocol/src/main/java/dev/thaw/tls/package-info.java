/** The certificates that Thaw's clients trust. */
package dev.thaw.tls;
