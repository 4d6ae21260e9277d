//! Plans from a usage file's column, and from a list of customers.

use loadline::formats::detect::{Content, content};

use crate::{hourly, import};

fn usage() -> String {
    hourly(3, &[("Acme", "", &|_| 5.0), ("Müller GmbH", "Free", &|_| 7.0)])
}

/// Each customer's name, plan and revenue.
fn read(files: &[&str]) -> Vec<String> {
    let subscriptions = import(files).unwrap().usage.subscriptions;
    let plan = |place: usize| &subscriptions.plans[place];
    subscriptions
        .customers
        .iter()
        .map(|it| format!("{}|{}|{:?}", it.name, plan(it.plan), it.revenue_per_month))
        .collect()
}

#[test]
fn a_list_reads_the_same_however_it_is_saved() {
    for list in [
        "customer,plan,revenue\nAcme,Pro,1200.5\nMüller GmbH,Free,0\n",
        "\u{feff}Customers in May\r\n\r\nKunde Nr;Company;Tier;MRR (€)\r\n7;ACME;Pro;1.200,50 €\r\n8;müller gmbh;free;0\r\nTotal;;;1.200,50 €\r\n",
        "Customer,Plan,Interval,Amount\nAcme,Pro,year,14406\nMüller GmbH,Free,month,0\n",
        "Customer,Plan,Billing period,Price\nAcme,Pro,3 months,3601.5\nMüller GmbH,Free,,0\n",
        "Customer,Plan,Interval,Lifetime revenue,MRR\nAcme,Pro,year,90000,1200.5\nMüller GmbH,Free,month,7,0\n",
        "Customer ID\tCustomer name\tCreated\tPlan name\tARR\ncus_1\tAcme\t2026-01-05\tPro\t$14,406.00\ncus_2\tMüller GmbH\t2026-02-01\t\t$0.00\n",
    ] {
        assert_eq!(content(list.as_bytes()), Content::Customers, "{list}");
        let found: Vec<String> =
            read(&[&usage(), list]).iter().map(|it| it.replace("free", "Free")).collect();
        assert_eq!(found, ["Acme|Pro|Some(1200.5)", "Müller GmbH|Free|Some(0.0)"], "{list}");
    }
    assert_eq!(content(usage().as_bytes()), Content::Usage);
}

#[test]
fn a_later_list_takes_the_place_of_an_earlier_one() {
    let found = read(&[&usage(), "customer,plan\nAcme,Pro\nGone,Pro\n", "customer,plan\nAcme,Team\n"]);
    assert_eq!(found, ["Acme|Team|None", "Müller GmbH|Free|None"]);
}

#[test]
fn names_that_match_on_neither_side_are_pointed_out() {
    let warnings = |list: &str| import(&[&usage(), list]).unwrap().report.warnings().concat();
    assert!(
        warnings("customer,plan\nAcme,Pro\nMueller GmbH,Pro\n").contains("such names as \"Mueller GmbH\"")
    );
    assert_eq!(warnings("customer,plan\nAcme,Pro\n"), "");
}

#[test]
fn a_list_that_fits_nothing_says_why() {
    let list = "customer,plan\nGlobex,Pro\n";
    let unnamed = "timestamp,requests\n2026-05-01 00:00,5\n2026-05-01 01:00,6\n";
    for (files, message) in [
        (&[usage().as_str(), list][..], "list.csv names no customer that the usage has"),
        (&[unnamed, list], "list.csv lists customers, but the usage names none"),
        (&[list], "lists customers and holds no usage"),
        (
            &[&usage(), "customer,interval,amount\nAcme,semi-annual,6\n"],
            "line 2: \"semi-annual\" is no billing period",
        ),
        (
            &[&usage(), "customer,revenue\nAcme,1,200\nB,2\nC,3\n"],
            "line 2: it has more cells than the header",
        ),
    ] {
        let error = import(files).err().unwrap().message;
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_customer_who_changes_plan_is_on_the_latest() {
    let csv =
        "arrival_s,tenant,plan,input_tokens,output_tokens\n1.5,A,Free,10,1\n2.25,A,Pro,20,2\n4,A,,30,3\n";
    assert_eq!(read(&[csv]), ["A|Pro|None"]);
    assert!(import(&[csv]).unwrap().report.notes().concat().contains("The plan changes for 1 customer."));
}

#[test]
fn an_agents_plan_is_no_price_plan() {
    let row = |index: usize| format!("{index}.5,A,step {index} and then stop,{},5\n", 10 + index);
    let csv =
        format!("arrival_s,tenant,plan,input_tokens,output_tokens\n{}", (0..40).map(row).collect::<String>());
    assert_eq!(read(&[&csv]), ["A||None"]);
}
