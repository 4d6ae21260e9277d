//! The studies that both a view and the memo show.

use std::sync::Arc;

use loadline::{
    engine::study::{budget::Outlook, evaluator::Outcome, provisioned::Offer, remedies::Remedied, roi::Roi},
    worker::jobs::plan::{FindAlternatives, FindOutlook, FindRemedies, FindRoi, Subject, WeighUnits},
};

use crate::{
    document::{Document, has_rules},
    prelude::*,
    workers,
};

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub name: &'static str,
    pub outcome: Outcome,
    pub is_recommended: bool,
}

/// The recommendation and its alternatives. They are worked out from the recommendation and not from the plan on screen,
/// so the list stays the same whichever is chosen. A plan that is none of them comes first.
pub fn choices() -> Study<Vec<Choice>> {
    Study::new(|plan: Arc<Plan>, task| async move {
        let mut document = Document::clone(&app().document.read_untracked());
        document.scenario = app().scenario.get_untracked();
        let best = Plan::settled(&document, document.basis_with(&document.recommending()), task).await?;
        let others = best.study("", task, |subject, answer| FindAlternatives { subject, answer }).await?;
        let name = match (best.answer.obstacle, has_rules(&document.recommending().settings)) {
            (Some(_), _) => "The closest",
            _ if plan.buys_another_model() && best.fleet().max_gpus > 0 => "Hosting another model",
            (None, true) => "Recommended, under the fixed rules",
            (None, false) => "Recommended",
        };
        let mut all = vec![Choice { name, outcome: *best.outcome(), is_recommended: true }];
        all.extend(others.iter().map(|(alternative, outcome)| Choice {
            name: explain::answer::alternative(*alternative),
            outcome: *outcome,
            is_recommended: false,
        }));
        match all.iter_mut().find(|choice| choice.outcome.design == plan.design()) {
            Some(own) => own.outcome = *plan.outcome(),
            None => {
                all.insert(0, Choice { name: "Your plan", outcome: *plan.outcome(), is_recommended: false })
            }
        }
        Ok(all)
    })
}

/// The plan at other levels of headroom.
pub fn roi() -> Study<Arc<Roi>> {
    Study::new(find_roi)
}

async fn find_roi(plan: Arc<Plan>, task: Task) -> Result<Arc<Roi>, String> {
    let business = serde_json::to_string(&plan.settings().business).unwrap_or_default();
    plan.study(&business, task, |subject, answer| FindRoi { subject, answer }).await
}

pub struct Returns {
    pub roi: Arc<Roi>,
    pub remedies: Vec<Remedied>,
}

/// Headroom, and the cheaper remedies beside it.
pub fn returns() -> Study<Returns> {
    Study::new(|plan: Arc<Plan>, task| async move {
        let roi = find_roi(plan.clone(), task).await?;
        if roi.plans.is_empty() {
            return Ok(Returns { roi, remedies: Vec::new() });
        }
        let rows = app().document.read_untracked().usage.as_ref().and_then(|import| import.rows.clone());
        // With every customer, since the limit goes by one of them.
        let subject = Subject { scenario: (*plan.basis.scenario).clone(), replay: plan.basis.rows.is_some() };
        let job = FindRemedies {
            subject,
            answer: (*plan.answer).clone(),
            planned: roi.planned,
            has_rows: rows.is_some(),
        };
        Ok(Returns { remedies: workers::run_on(rows.as_ref(), &job, |_| ()).await?, roi })
    })
}

/// The plan's orders under other growth.
pub fn outlook() -> Study<Arc<Outlook>> {
    Study::new(|plan: Arc<Plan>, task| async move {
        plan.study("", task, |subject, answer| FindOutlook { subject, answer }).await
    })
}

/// Each offer of provisioned throughput.
pub fn offers() -> Study<Arc<Vec<Offer>>> {
    Study::new(|plan: Arc<Plan>, task| async move {
        if plan.settings().provisioned().next().is_none() {
            return Ok(Arc::default());
        }
        plan.study("", task, |subject, answer| WeighUnits { subject, answer }).await
    })
}
