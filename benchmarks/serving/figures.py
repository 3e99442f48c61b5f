"""What it costs a job worker to draw the overview's figures, of the study in `BIDAKU_HOME`.

It prints the job's CPU seconds, with its own imports, and the worker's peak megabytes.
"""

import re
import time
from pathlib import Path

from bidaku.app import jobs
from bidaku.app.lab import Lab
from bidaku.app.operations.job_handlers import perform


def main() -> None:
    with Lab.open() as lab:
        job_id = jobs.submit(lab, "charts", "timed charts", {"kind": "person"}, study_id=1)
        start = time.process_time()
        perform(lab, job_id)
        seconds = time.process_time() - start
        with lab.database.read() as connection:
            last, _ = jobs.of_topic(lab, connection, "timed charts")
    assert last.result["charts"], last.problem
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(seconds, int(kilobytes) / 1024)


if __name__ == "__main__":
    main()
