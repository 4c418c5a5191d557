/** The JSON mapper, and the format version that each stored record carries. */
package dev.thaw.json;
