//! Keeping a short list in order as it grows. A sort would add kilobytes to the bundle for each type.

/// Adds `item` to a list that is in order.
pub fn insert<T: Ord>(list: &mut Vec<T>, item: T) {
    list.insert(list.partition_point(|held| *held < item), item);
}

/// The items in order, each once.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    for item in items {
        if let Err(index) = list.binary_search(&item) {
            list.insert(index, item);
        }
    }
    list
}
