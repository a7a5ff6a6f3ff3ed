/* Marks the outputs whose names the user did not give, so that a later run can tell them from the user's files.
 * A mark is an extended attribute or, on a file system without those, a file in $XDG_STATE_HOME/bipole/marks. */
#pragma once

/* "NAME/SIZE/MTIME", all of which survive a move to another directory. Empty if `path` does not exist. */
char *bp_file_get_signature(const char *path);

/* Marks the finished file `temp_path`, which will be renamed to `path`. `owner` is the file name of the main output
 * that it belongs to, or empty. After a failure, the file merely counts as the user's. */
void bp_output_mark_write(const char *temp_path, const char *path, const char *owner);

/* The `owner` of the mark, or null if `path` has none, or has been modified or renamed since. */
char *bp_output_mark_read(const char *path);
