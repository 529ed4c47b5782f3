"""`grudgelab.toml`, in which the user corrects what the compiler made of their rules.

model       the file's entries
finding     which such files govern a rule file
teaching    compiling with its `[knowledge]`
reading     text to entries, or an error with its line
matching    which rule an entry belongs to, also after an edit to the prose
writing     changing one entry, and nothing else

An audit that finds no such file imports only the first three.
"""
