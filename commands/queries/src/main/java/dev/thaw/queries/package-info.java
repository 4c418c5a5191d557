/** Users' own queries: whether they give the same answers, how fast, and which sorting key suits them. */
package dev.thaw.queries;
