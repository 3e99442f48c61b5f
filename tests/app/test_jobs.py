from bidaku.app import jobs, schema


def test_a_job_that_has_ended_takes_no_late_result(lab):
    job = jobs.claim(lab, jobs.submit(lab, "charts", "topic", {}))
    jobs.fail(lab, job, "Stopped.")
    jobs.finish(lab, job, jobs.Outcome({"late": True}))
    with lab.database.read() as connection:
        ended = jobs.latest(lab, connection, schema.jobs.c.id == job.id)
    assert (ended.state, ended.result) == ("failed", None)
