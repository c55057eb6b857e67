"""What the page says about a run: a lesson's question and explanation, and why a run failed."""

from functools import partial

import streamlit as st

from nnviz.diagnosis import Finding, diagnose
from nnviz.experiment import describe_change
from nnviz.lessons import LESSONS
from nnviz.ui.visit import Visit
from nnviz.ui.widgets import button


def question(visit: Visit) -> None:
    if visit.lesson:
        lesson = LESSONS[visit.lesson]
        if not visit.lesson_seen and visit.playback.at_end and visit.experiment == lesson.experiment:
            visit.lesson_seen = True
            visit.scroll_to(".st-key-verdict")
        hint = "" if visit.lesson_seen else " *Make your guess, then press Train.*"
        st.info(f"**{lesson.title}.** {lesson.question}{hint}", icon=":material/school:")


def verdict(visit: Visit) -> None:
    if visit.notice:
        st.success(visit.notice, icon=":material/check:")
    if visit.lesson and visit.lesson_seen:
        st.info(f"**What happened.** {LESSONS[visit.lesson].explanation}", icon=":material/lightbulb:")
    if not visit.playback.at_end:
        return
    if visit.memory.get("diagnosed") != visit.playback.film:
        visit.memory |= {"diagnosed": visit.playback.film, "findings": diagnose(visit.run)}
    if findings := visit.memory["findings"]:
        _finding(visit, findings[0])
        if findings[1:]:
            with st.expander(
                "Also found: " + "; ".join(finding.title.lower() for finding in findings[1:]), type="compact"
            ):
                for finding in findings[1:]:
                    st.markdown(f"**{finding.title}.** {finding.message}")


def _finding(visit: Visit, finding: Finding) -> None:
    change = describe_change(visit.experiment, finding.fix)
    st.warning(f"**{finding.title}.** {finding.message}", icon=":material/troubleshoot:")
    if not set(finding.fix.differences(visit.experiment)) & set(visit.hide):
        with st.container(horizontal=True, vertical_alignment="center"):
            button(visit, "Apply the fix", partial(_apply, visit, finding, change))
            st.caption(change or "Trains again from the start, without your edits and branches.")


def _apply(visit: Visit, finding: Finding, change: str) -> None:
    visit.watch(finding.fix, visit.data)
    visit.notice = f"Changed {change}" if change else ""
