"""Reading the repos: their files, their history, and all of them as one memory."""
