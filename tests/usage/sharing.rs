//! What a log says of the text that its prompts share.

use loadline::{
    engine::demand::{sharing::Sharing, usage::UsageSettings},
    explain::cache::of_usage,
    formats::usage::Imported,
};
use serde_json::{Value, json};

use crate::{
    assert_warns,
    common::{assert_close, corpus},
    lines, read, table, totals,
};

fn sharing(imported: &Imported) -> Option<Sharing> {
    imported.usage.profile(&UsageSettings::default(), None).sharing
}

fn with_blocks(lists: impl IntoIterator<Item = Value>) -> Imported {
    let row = |(ids, index): (Value, u32)| json!({ "timestamp": 1_000 * index, "input_length": 1_024, "output_length": 10, "hash_ids": ids });
    read(lines(lists.into_iter().zip(0..).map(row)))
}

#[test]
fn blocks_are_shared_from_the_start_only() {
    let imported = with_blocks([json!([1, 2]), json!([1, 2]), json!([1, 3]), json!([4, 2])]);
    assert_close(sharing(&imported).unwrap().reusable_share(), 3.0 / 8.0, 0.01);
}

#[test]
fn a_table_may_list_blocks_in_any_usual_way() {
    let rows = ["1024,10,\"[1, 2]\"", "1024,10,1 2", "1024,10,1;2", "1024,10,1|2"];
    let imported = read(table("input_tokens,output_tokens,hash_ids", 7, &rows));
    assert_close(sharing(&imported).unwrap().reusable_share(), 0.75, 0.01);
}

#[test]
fn an_id_may_be_quoted_or_have_a_point() {
    let imported = with_blocks([json!([10, 20]), json!([10.0, 20.0]), json!(["10", "20"]), json!([1, 2])]);
    assert_close(sharing(&imported).unwrap().reusable_share(), 0.5, 0.01);
}

#[test]
fn malformed_ids_get_a_message_with_their_line_and_lose_no_request() {
    for bad in [json!("abc"), json!([1, "two"]), json!([1, 2.5]), json!([-1, 2]), json!(7), json!([[1], [2]])]
    {
        let imported = with_blocks([json!([1, 2]), json!([1, 2]), bad]);
        assert_warns(&imported, "The ids of blocks cannot be read in 1 row, first at line 3");
        assert_eq!(totals(&imported)[0], Some(3.0));
    }
}

#[test]
fn ids_that_do_not_fit_the_prompt_get_a_message_with_their_line() {
    let imported = with_blocks([json!([1, 2]), json!([1, 2, 3, 4, 5]), json!([1, 2])]);
    let warnings = of_usage(&imported.usage, &UsageSettings::default()).join(" ");
    assert!(warnings.contains("in 1 row, first at line 2"), "{warnings}");
}

#[test]
fn shorter_blocks_are_noticed() {
    let imported = with_blocks([0, 0].map(|_| json!((0..64).collect::<Vec<_>>())));
    assert!(of_usage(&imported.usage, &UsageSettings::default())[0].contains("taken to have 16"));
    assert_close(sharing(&imported).unwrap().reusable_share(), 0.5, 0.01);
}

#[test]
fn two_tenants_sessions_of_one_name_share_nothing() {
    let log = |tenants: [&str; 2]| {
        let rows = tenants.map(|tenant| format!("1000,10,1,{tenant}"));
        read(table("input_tokens,output_tokens,session_id,tenant", 7, &rows.each_ref().map(String::as_str)))
    };
    assert_eq!(sharing(&log(["a", "b"])), None);
    assert_close(sharing(&log(["a", "a"])).unwrap().reusable_share(), 0.5, 0.01);
}

#[test]
fn sessions_whose_times_all_begin_at_zero_are_pointed_out() {
    let Some(path) = corpus("fleets/agent-sessions.csv") else { return };
    let imported = read(std::fs::read(path).unwrap());
    assert!(
        of_usage(&imported.usage, &UsageSettings::default())[0]
            .starts_with("710 sessions start at the same instant")
    );
    // Its source counts 96% as sent before, in whole blocks and without the answers.
    assert!((0.96..0.99).contains(&sharing(&imported).unwrap().reusable_share()));
}
